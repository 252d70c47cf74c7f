import{createRequire as e}from"node:module";e(import.meta.url);import{hashFiles as m,hashPaths as r,matchingFiles as t,unmatched as h}from"./chunk-F4I7E27H.js";import"./chunk-ML2L32S3.js";import"./chunk-XWGI2VJF.js";
export{m as hashFiles,r as hashPaths,t as matchingFiles,h as unmatched};
