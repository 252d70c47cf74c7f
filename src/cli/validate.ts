import { type Command, Option } from 'commander';

const formats = ['text', 'json', 'sarif', 'github'] as const;

export interface ValidateOptions {
  strict?: boolean;
  format: (typeof formats)[number];
}

export function addValidate(program: Command): void {
  program
    .command('validate')
    .description('Check graphs without running anything.')
    .argument('<path...>', 'graph files, folders or globs')
    .option('--strict', 'fail on warnings too')
    .addOption(new Option('--format <format>', 'how to print findings').choices(formats).default('text'))
    .addHelpText('after', '\nExample:\n  graphgate validate --strict .github/graphs')
    .action(async (paths: string[], options: ValidateOptions) =>
      (await import('./validation.js')).validate(paths, options),
    );
}
