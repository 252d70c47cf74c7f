// Loaded into a measured program, to leave its peak RSS in the current folder.
process.on('exit', () =>
  require('node:fs').writeFileSync('peak-kib', String(process.resourceUsage().maxRSS)),
);
