// Compiles WGSL with Tint, the compiler of Chromium's WebGPU, on a device that needs no GPU.
//
// Standard input is a JSON object of sources by name. Standard output is a JSON list of the errors.

import { json } from 'node:stream/consumers';
import { create } from 'webgpu';

/**
 * The errors in one shader. A compute shader must also make a pipeline within WebGPU's default limits.
 *
 * @param {GPUDevice} device
 * @param {string} name
 * @param {string} code
 * @returns {Promise<string[]>}
 */
async function errorsIn(device, name, code) {
    // Without a scope, Dawn prints the errors as well.
    device.pushErrorScope('validation');
    const module = device.createShaderModule({ code });
    const { messages } = await module.getCompilationInfo();
    const errors = messages.filter((message) => message.type === 'error');
    if (errors.length === 0 && code.includes('@compute')) {
        device.createComputePipeline({ layout: 'auto', compute: { module } });
    }
    const refusal = await device.popErrorScope();
    if (errors.length === 0) {
        return refusal ? [`${name}: ${refusal.message}`] : [];
    }
    const lines = code.split('\n');
    return errors.map(({ lineNum, message }) => `${name}:${lineNum}: ${message}: ${lines[lineNum - 1]?.trim()}`);
}

const sources = /** @type {Record<string, string>} */ (await json(process.stdin));
const gpu = create(['backend=null']);
const adapter = await gpu.requestAdapter();
if (!adapter) {
    throw new Error('Dawn has no null adapter');
}
const device = await adapter.requestDevice();

/** @type {string[]} */
const errors = [];
for (const [name, code] of Object.entries(sources)) {
    errors.push(...(await errorsIn(device, name, code)));
}
device.destroy();
console.log(JSON.stringify(errors));
