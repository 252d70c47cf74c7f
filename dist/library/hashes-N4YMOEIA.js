import{createRequire as o}from"node:module";o(import.meta.url);import{discountOwnWrites as r,hashActions as t,parseCommit as m}from"./chunk-N3M4KHT6.js";import"./chunk-3PMWSFWH.js";import"./chunk-XWGI2VJF.js";
export{r as discountOwnWrites,t as hashActions,m as parseCommit};
