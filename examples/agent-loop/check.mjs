// The tests that the agent has to satisfy.
import assert from 'node:assert/strict';
import { pathToFileURL } from 'node:url';

const { slug } = await import(pathToFileURL(process.argv[2]));
assert.equal(slug('Hello'), 'hello');
assert.equal(slug('Ship it now'), 'ship-it-now');
console.log('2 tests passed');
