// Checks a GLB file with Khronos's validator.
//
// Standard input is the file. Standard output is a JSON list of its errors and warnings.

import { createRequire } from 'node:module';
import { buffer } from 'node:stream/consumers';

/**
 * The package has no types of its own.
 *
 * @typedef {{ code: string, message: string, severity: number, pointer?: string }} Issue
 * @typedef {{ validateBytes(bytes: Uint8Array): Promise<{ issues: { messages: Issue[] } }> }} Validator
 */
const validator = /** @type {Validator} */ (createRequire(import.meta.url)('gltf-validator'));

/** Errors are 0. Remarks and hints, such as on an unused sampler, are higher. */
const WARNING = 1;

const { issues } = await validator.validateBytes(new Uint8Array(await buffer(process.stdin)));
const faults = issues.messages.filter(({ severity }) => severity <= WARNING);
console.log(JSON.stringify(faults.map(({ code, message, pointer }) => `${code} ${pointer ?? ''}: ${message}`)));
