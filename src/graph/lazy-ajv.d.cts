import type { Ajv, Options } from 'ajv';

export function ajvDraft7(options: Options): Pick<Ajv, 'compile'>;
export function ajvDraft2020(options: Options): Pick<Ajv, 'compile'>;
