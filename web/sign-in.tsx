import { useState } from 'react';
import { request, token, useAction, useData } from './api.ts';
import { Loaded, Problem } from './parts/states.tsx';

export function SignIn() {
  const session = useData<{ signIn: 'link' | 'token' }>('session');
  return (
    <main className="gate">
      <div className="card">
        <img src="assets/icon.svg" alt="" />
        <Loaded from={session}>{({ signIn }) => (signIn === 'link' ? <LinkNeeded /> : <TokenForm />)}</Loaded>
      </div>
    </main>
  );
}

const LinkNeeded = () => (
  <>
    <h1>This browser needs a new link</h1>
    <p className="soft">
      Each link works once. For another, press Enter where <code>counterproof ui</code> is running, or start it again.
    </p>
  </>
);

function TokenForm() {
  const [typed, setTyped] = useState('');
  const { run, error, isBusy } = useAction();
  async function signIn() {
    const given = typed.trim();
    if (/[^ -~]/.test(given)) throw new Error('A token has only ASCII characters.');
    await request('api/overview', undefined, given);
    token.set(given);
  }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        run(signIn);
      }}
    >
      <h1>Sign in to Counterproof</h1>
      <p className="soft">
        Use the token that the operator set as <code>COUNTERPROOF_UI_TOKEN</code>.
      </p>
      <label>
        Token
        <input type="password" required value={typed} onChange={({ target }) => setTyped(target.value)} />
      </label>
      <Problem message={error} />
      <button type="submit" className="primary" aria-disabled={isBusy}>
        Sign in
      </button>
    </form>
  );
}
