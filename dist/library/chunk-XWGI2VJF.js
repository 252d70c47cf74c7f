import{createRequire as e}from"node:module";const r=e(import.meta.url);var t=Object.create;var o=Object.defineProperty;var a=Object.getOwnPropertyDescriptor;var p=Object.getOwnPropertyNames;var n=Object.
getPrototypeOf;var u=Object.prototype.hasOwnProperty;var c=(e2=>void 0!==r?r:"u">typeof Proxy?new Proxy(e2,{get:(e3,t2)=>(void 0!==r?r:e3)[t2]}):e2)(function(e2){if(void 0!==r)return r.apply(this,arguments);
throw Error('Dynamic require of "'+e2+'" is not supported')});var __commonJS=(e2,r2)=>function __require2(){try{return r2||(0,e2[p(e2)[0]])((r2={exports:{}}).exports,r2),r2.exports}catch(e3){throw r2=
0,e3}};var __export=(e2,r2)=>{for(var t2 in r2)o(e2,t2,{get:r2[t2],enumerable:true})};var __copyProps=(e2,r2,t2,n2)=>{if(r2&&"object"==typeof r2||"function"==typeof r2){for(let c2 of p(r2))if(!u.call(
e2,c2)&&c2!==t2)o(e2,c2,{get:()=>r2[c2],enumerable:!(n2=a(r2,c2))||n2.enumerable})}return e2};var __toESM=(e2,r2,a2)=>(a2=null!=e2?t(n(e2)):{},__copyProps(!r2&&e2&&e2.__esModule?a2:o(a2,"default",{value:e2,
enumerable:true}),e2));export{c as __require,__commonJS,__export,__toESM};
