import{createRequire as e}from"node:module";e(import.meta.url);import{hashFiles as m,hashPaths as r,matchingFiles as t,unmatched as h}from"./chunk-OPRN73AA.js";import"./chunk-3PMWSFWH.js";import"./chunk-XWGI2VJF.js";
export{m as hashFiles,r as hashPaths,t as matchingFiles,h as unmatched};
