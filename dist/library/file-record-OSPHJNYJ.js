import{createRequire as e}from"node:module";e(import.meta.url);import{hashPaths as s,matchingFiles as t}from"./chunk-OPRN73AA.js";import{RunRecord as o,findNode as n,findOpenRevisits as r,findRevisits as i,
holdsEffects as c,int as a,labelOf as f,object as l,readJson as d,record as p,string as u,writeJson as m,writingTo as h}from"./chunk-3PMWSFWH.js";import"./chunk-XWGI2VJF.js";import k from"node:fs";import y from"node:path";
var v=p(u(),u());var w=l({events:a(),files:v,pinned:v});async function recordFiles(e2,o2,n2){const r2=process.cwd();const i2=y.dirname(e2.path)+y.sep;const c2=await Promise.all(o2.patterns.map(e3=>t(r2,
e3)));const a2=[...new Set(c2.flat())].filter(e3=>!y.resolve(r2,e3).startsWith(i2));const f2={events:n2,files:await s(r2,a2),pinned:await s(r2,o2.pinned)};h(e2.path,()=>m(e2.file("files.json"),f2))}function hasWorkedSince(e2,s2,t2){
const o2=new Set;for(const[r2,i2]of s2.entries())if(!("role"in i2)||"setup"!==i2.role)switch(i2.type){case"node_start":if("compensation"===i2.role||n(e2,i2.node)?.node.body)o2.add(f(i2));break;case"no\
de_end":case"retry":case"node_restart":case"node_doubt":if(r2<t2)o2.delete(f(i2));break;default:}return o2.size>0}function isEffectToCome(e2,s2,t2){if([...s2.nodes.values()].some(({compensations:e3})=>e3))
return s2.unsure().some(e3=>!t2.has(e3)&&!e3.endsWith(":compensation"));const o2=r(i(e2),s2);const isDone=({status:e3},s3)=>"succeeded"===e3||"skipped"===e3||t2.has(s3);return[...s2.nodes].some(([s3,t3])=>{
const n2=e2.nodes.get(s3);if(!n2||!c(n2))return false;const r2=t3.items?.every((e3,t4)=>isDone(e3,f({node:s3,item:t4,key:e3.key})));return o2.has(s3)||!(isDone(t3,s3)||r2)})}function stillApproved(e2,s2,t2){
const o2=new Map;for(const e3 of t2){if("gate_request"===e3.type)o2.set(e3.node,e3.files);if("loop_pass"!==e3.type)continue;const t3=e3.call?`${e3.call}.`:"";const{loops:r3=[]}=(e3.call?n(s2,e3.call)?.
node.call?.graph:s2)??{};const i2=new Set(r3.find(({id:s3})=>t3+s3===e3.loop)?.members.map(({name:e4})=>e4));for(const e4 of o2.keys()){const[s3=""]=e4.slice(t3.length).split(/[.[]/,1);if(e4.startsWith(
t3)&&i2.has(s3))o2.delete(e4)}}const r2=new Set([...o2.values()].flatMap(e3=>Object.keys(e3)));return Object.fromEntries(Object.entries(e2).filter(([e3])=>r2.has(e3)))}function filesToCheck(e2,s2,t2,n2){
if(!k.existsSync(e2.file("files.json")))return{};const{events:r2,files:i2,pinned:c2}=d(e2.file("files.json"),w);if(!hasWorkedSince(s2,t2,r2))return{...i2,...c2};return isEffectToCome(s2,o.of(t2),n2)?stillApproved(
c2,s2,t2):{}}export{filesToCheck,recordFiles};
