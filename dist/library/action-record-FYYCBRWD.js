import{createRequire as e}from"node:module";e(import.meta.url);import{discountOwnWrites as o}from"./chunk-N3M4KHT6.js";import{int as s,object as t,readJson as n,record as r,string as c,writeJson as i,
writingTo as a}from"./chunk-3PMWSFWH.js";import"./chunk-XWGI2VJF.js";import h from"node:fs";var m=t({events:s(),hashes:r(c(),c())});var countEvents=e2=>e2.filter(({type:e3})=>"mask"!==e3&&"graph_chang\
e"!==e3).length;function recordActions(e2,o2,s2){const t2={events:countEvents(s2),hashes:o2};a(e2.path,()=>i(e2.file("actions.json"),t2))}function hashesForResume(e2,s2,t2,r2){const c2=e2.file("action\
s.json");const i2=h.existsSync(c2)?n(c2,m):void 0;const a2=i2?.events!==countEvents(r2);return o(s2,{began:t2,left:i2?.hashes,wasKilled:a2})}export{hashesForResume,recordActions};
