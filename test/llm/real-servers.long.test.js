// Reviews through real servers on loopback. LITELLM and LLAMA_SERVER name the programs, and LLAMA_MODEL a GGUF file
// of a ChatML model, such as SmolLM2-135M-Instruct.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, it, onTestFinished, vi } from 'vitest';
import { passes, review } from '../support/cli.js';
import { FINDING, faultyRepo } from '../support/fixtures.js';
import { call, conclude, fakeModel, general, submit } from '../support/model.js';
import { freePort } from '../support/ports.js';
import { Repo, scratch } from '../support/repo.js';

const { LITELLM, LLAMA_SERVER, LLAMA_MODEL, PATH } = process.env;
const TEMPLATE = fileURLToPath(new URL('one-example.jinja', import.meta.url));
const TIMEOUT = 900_000;

async function startServer(program, args, healthPath, env) {
  const port = await freePort();
  const child = spawn(program, [...args, '--host', '127.0.0.1', '--port', `${port}`], {
    cwd: scratch(),
    env: { PATH, HOME: scratch(), ...env },
    stdio: 'ignore',
  });
  onTestFinished(() => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}`;
  await vi.waitFor(async () => expect((await fetch(url + healthPath)).status).toBe(200), {
    timeout: TIMEOUT / 3,
    interval: 500,
  });
  return `${url}/v1`;
}

it("reviews through LiteLLM's proxy, in front of a scripted model", { timeout: TIMEOUT }, async ({ skip }) => {
  skip(!LITELLM, 'LITELLM does not name the litellm program');
  const reviewer = general({ ...call('grep', { pattern: 'mean' }), thought: 'Look first.' }, submit([FINDING]));
  const model = await fakeModel((request) => {
    const isVerifier = request.text.includes('## The finding to check');
    return {
      ...(isVerifier ? conclude('upheld') : reviewer({ ...request, pass: 'general' })),
      streamed: request.body.stream,
    };
  });
  const config = path.join(scratch(), 'litellm.json');
  const litellm_params = { model: 'openai/gpt-4.1', api_base: `${model.url}/v1`, api_key: 'none' };
  fs.writeFileSync(config, JSON.stringify({ model_list: [{ model_name: 'team', litellm_params }] }));
  const url = await startServer(LITELLM, ['--config', config], '/health/liveliness', {
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    LITELLM_MASTER_KEY: 'sk-for-this-test',
  });

  const env = {
    COUNTERPROOF_MODEL: 'compatible/team',
    COUNTERPROOF_BASE_URL: url,
    COUNTERPROOF_API_KEY: 'sk-for-this-test',
  };
  const { code, receipt, stderr } = await review(faultyRepo(), { env }, '--no-proofs', '--effort', 'low');
  expect([code, passes(receipt)], stderr).toEqual([1, ['general completed', 'verifier completed']]);
  expect(model.requests.map(({ body }) => body.stream)).toEqual([true, true, true]);
  // The proxy knows that this model takes no effort, and refuses it.
  expect(stderr).toContain('refuses the reasoning effort');
});

it('reviews through llama.cpp', { timeout: TIMEOUT }, async ({ skip }) => {
  skip(!LLAMA_SERVER || !LLAMA_MODEL, 'LLAMA_SERVER and LLAMA_MODEL do not name llama-server and a model');
  const url = await startServer(
    LLAMA_SERVER,
    [
      '--model',
      LLAMA_MODEL,
      '--jinja',
      '--chat-template-file',
      TEMPLATE,
      '--ctx-size',
      '8192',
      '--parallel',
      '1',
      '--threads',
      '1',
      '--temp',
      '0',
    ],
    '/health',
  );
  const repo = Repo.of({ 'NOTES.md': 'Hello.\n' }, { 'NOTES.md': 'Hello, world.\n' });
  const env = { COUNTERPROOF_MODEL: 'compatible/small', COUNTERPROOF_BASE_URL: url };
  const flags = ['--depth', 'quick', '--context-tokens', '8192', '--output-tokens', '500'];
  const { receipt, stderr } = await review(repo, { env }, ...flags);
  expect(passes(receipt), stderr).toEqual(['general completed']);
  expect(receipt.usage.inputTokens).toBeGreaterThan(1000);
});
