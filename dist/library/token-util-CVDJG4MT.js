import{createRequire as r}from"node:module";r(import.meta.url);import{require_token_util as e}from"./chunk-7AO5WYJ2.js";import"./chunk-XWGI2VJF.js";export default e();
