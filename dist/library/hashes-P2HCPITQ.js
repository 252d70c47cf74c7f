import{createRequire as o}from"node:module";o(import.meta.url);import{discountOwnWrites as r,hashActions as t,parseCommit as m}from"./chunk-RZSS325R.js";import"./chunk-PCUCITC2.js";import"./chunk-XWGI2VJF.js";
export{r as discountOwnWrites,t as hashActions,m as parseCommit};
