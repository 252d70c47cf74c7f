export type { WorkflowBuilder } from './builder.js';
export { WorkflowController } from './controller.js';
export { WorkflowError } from './error.js';
export type * from './options.js';
export type * from './types.js';
export { Workflow } from './workflow.js';
