import { serve } from './model.js';

export const PINNED = 'jev-1.13.0';
export const APPROVE_ALL = {
  gate_repair: ['preserves', 0.99],
  panel_lenient: ['fixed', 0.99],
  panel_strict: ['fixed', 0.99],
  panel_objector: ['fixed', 0.99],
};

/** The body with which a System One server answers. `choices` maps a question to `[label, probability]`. */
export function answersTo({ model, questions }, choices) {
  const answers = Object.entries(questions).map(([id, { criteria }]) => {
    const [choice, score] = choices[id] ?? ['unclear', 0.8];
    const probabilities = Object.keys(criteria).map((label) => [
      label,
      label === choice ? score : Number(((1 - score) / 2).toFixed(2)),
    ]);
    return [id, { type: 'choice', choice, confidence: score, probabilities: Object.fromEntries(probabilities) }];
  });
  return { model, answers: Object.fromEntries(answers), usage: { input_tokens: 1000, output_tokens: null } };
}

/** `script(body, serial)` may give an HTTP reply in place of the chosen answers. */
export async function fakeClassifier(choices = APPROVE_ALL, script = () => undefined) {
  const requests = [];
  const baseUrl = await serve(async ({ url, headers, body }) => {
    const serial = requests.push({ url, headers, ...body });
    return (await script(body, serial)) ?? { body: answersTo(body, choices) };
  });
  return {
    requests,
    id: PINNED,
    baseUrl,
    apiKey: 'a-key-for-tests',
    env: { TYPESAFE_BASE_URL: baseUrl, TYPESAFE_API_KEY: 'a-key-for-tests' },
  };
}
