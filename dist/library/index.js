import{createRequire as o}from"node:module";o(import.meta.url);import{Workflow as r,WorkflowController as e,WorkflowError as m}from"./chunk-3PMWSFWH.js";import"./chunk-XWGI2VJF.js";export{r as Workflow,
e as WorkflowController,m as WorkflowError};
