import{createRequire as e}from"node:module";e(import.meta.url);import{hashFiles as m,hashPaths as r,matchingFiles as t,unmatched as h}from"./chunk-NQZZTC2X.js";import"./chunk-PCUCITC2.js";import"./chunk-XWGI2VJF.js";
export{m as hashFiles,r as hashPaths,t as matchingFiles,h as unmatched};
