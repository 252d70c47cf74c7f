import{createRequire as t}from"node:module";t(import.meta.url);import{queryGit as e,splitAtNul as r,tryOrUndefined as n}from"./chunk-3PMWSFWH.js";import{createHash as o}from"node:crypto";import s from"node:fs";
import i from"node:path";var a=/(^|\/)(node_modules|__pycache__|\.git|\.graphgate)(\/|$)/;function walk(t2,e2=""){const r2=n(()=>s.readdirSync(i.join(t2,e2),{withFileTypes:true}));return(r2??[]).flatMap(
r3=>{const n2=i.posix.join(e2,r3.name);if(a.test(n2))return[];return r3.isDirectory()?walk(t2,n2):[n2]})}function listOtherFiles({root:t2,folder:n2}){if(t2)return walk(t2);if(n2===process.cwd())return[];
const o2=e(["-c","core.fsmonitor=false","ls-files","-z"],{cwd:n2,anyOwner:true});return o2?r(o2).filter(t3=>!a.test(t3)):walk(n2)}function hashFiles(t2,e2){const r2=o("sha256");for(const o2 of e2){const e3=i.
resolve(t2,o2);const a2=n(()=>s.statSync(e3).isFile()?s.readFileSync(e3):void 0);r2.update(`${o2}\0${a2?.length??"none"}\0`).update(a2??"")}return r2.digest("hex").slice(0,32)}function hashActions({actions:t2}){
const e2=new Map;function hashAction(t3){const{commit:r2,folder:n2,manifest:o2,root:s2=n2}=t3;if(r2)return`git:${r2}`;const{runs:a2,file:c}=o2;const m="node"===a2.using?[a2.main,a2.post??[]].flat():[];
const l=e2.get(s2)??hashFiles(s2,listOtherFiles(t3).sort());e2.set(s2,l);return`${hashFiles(n2,[i.basename(c),...m])}:${l}`}return Object.fromEntries(Array.from(t2,([t3,e3])=>[t3,hashAction(e3)]))}var parseCommit=(t2="")=>/^git:(\w+)$/.
exec(t2)?.[1];function discountOwnWrites(t2,{began:e2,left:r2=e2,wasKilled:n2}){const comparable=(t3="")=>n2&&!parseCommit(t3)?t3.split(":")[0]:t3;return Object.fromEntries(Object.entries(t2).map(([t3,
n3])=>[t3,comparable(n3)===comparable(r2[t3])?e2[t3]??n3:n3]))}export{hashActions,parseCommit,discountOwnWrites};
