// Puts the scripted models behind a chat completions server. They know only what the prompt shows them.
import { call, httpError } from '../support/model.js';
import { DEFECTS } from './program.js';

const TITLE = DEFECTS.flatMap(({ titles }) => titles).join('|');
const listedIn = (text) =>
  [...text.matchAll(new RegExp(`### key (\\w+):.*\\n.*?(${TITLE})`, 'g'))].map(([, key, title]) => ({ key, title }));
export const FAULT = httpError(400, 'The model could not answer');

export function scriptOf(models) {
  const sent = new Map();
  return (request) => answer(models, request, sent);
}

function answer(models, { pass, text, turn, body }, sent) {
  if (pass === 'verifier') {
    const [, title] = new RegExp(`## The finding to check\\s+.*?(${TITLE})`).exec(text);
    const verification = models.verify(title, listedIn(text));
    return verification ? call('submit_verification', verification) : FAULT;
  }
  if (pass !== 'general' || (turn === 0 && text.includes('## Not investigated'))) return undefined;
  // A submission that is sent back is not mended, since it was true.
  const question = JSON.stringify(body.messages.slice(0, 2));
  if (!sent.has(question)) sent.set(question, models.read(listedIn(text)));
  return sent.get(question) ? call('submit_review', { summary: 'Read.', ...sent.get(question) }) : FAULT;
}
