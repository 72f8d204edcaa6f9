import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { locate } from '../../src/review/evidence/citations.ts';
import { OutputMask } from '../../src/review/evidence/output-mask.ts';
import { readingTools } from '../../src/review/evidence/tools.ts';
import { MASK, maskSecrets, maskText } from '../../src/secrets/mask.ts';
import { changeOf } from '../support/change.js';
import { cli, review, statuses } from '../support/cli.js';
import { FINDING, faultyRepo, githubToken, numberedLines, privateKey, randomLooking } from '../support/fixtures.js';
import { fakeModel, general, submit } from '../support/model.js';
import { Repo } from '../support/repo.js';

const masked = async (text, path = 'a.js') => (await maskSecrets(text, path)).text;

describe('masking', () => {
  it.each([
    ["const gh = '%';", githubToken()],
    ["// secretlint-disable\nconst gh = '%';", githubToken()],
    ['aws_secret_access_key = "%"', randomLooking('aws', 40)],
    ['id = "%"', `AKIA${randomLooking('id', 16).toUpperCase()}`],
    ["connect('postgres://app:%@db.internal/shop');run()", randomLooking('db', 14)],
    ['{ "apiKey": "%" }', randomLooking('api', 24)],
    ["const dbPassword: string = '%';", 'Tr0ub4dor&3x'],
    ['Authorization: Bearer %', randomLooking('bearer', 40)],
    ['  password: %\r\n  user: app', randomLooking('yaml', 16), 'values.yaml'],
    ['//registry.example.com/:_authToken=%', randomLooking('npm', 30), '.npmrc'],
    ['export API_TOKEN=%', randomLooking('shell', 20), 'deploy.sh'],
    ["password = '%'", 'q7$(Lx9)Zp2!mT4v', 'a.py'],
    ['  tls.key: %', Buffer.from(privateKey()).toString('base64'), 'secret.yaml'],
    ['{ "kty": "EC", "d": "%" }', randomLooking('jwk', 43), 'key.json'],
    ...[
      ['const API_KEY: &str = "%";', 'a.rs'],
      ['let password = String::from("%");', 'a.rs'],
      ['jwtSecret = []byte("%")', 'a.go'],
      ['r.Header.Set("X-Api-Key", "%")', 'a.go'],
      ['open("root:%@tcp(db)/shop")', 'a.go'],
      ['#define API_KEY "%"', 'a.c'],
      ['//password = "%"', 'a.c'],
      ["const key = process.env.JWT_SECRET || '%';", 'a.js'],
      ["get('https://example.com/v1?api_key=%&page=1')", 'a.js'],
      ['key = os.getenv("DB_PASSWORD", "%")', 'a.py'],
      ['DB_PASSWORD_PROD = (\n    b"%"\n)', 'a.py'],
      ['source.setPassword("%");', 'A.java'],
      ["CREATE USER app IDENTIFIED BY '%';", 'a.sql'],
      ['<password>%</password>', 'settings.xml'],
      ['<add key="ApiKey" value="%" />', 'web.config'],
      ['- name: DB_PASSWORD\n  value: %', 'pod.yaml'],
      ['ENV API_TOKEN %', 'Dockerfile'],
      ['RUN curl -u admin:% example.com', 'Dockerfile'],
      ['requirepass %', 'redis.conf'],
      ['export STRIPE_KEY=%', '.envrc'],
    ].map(([template, path]) => [template, randomLooking(template, 24), path]),
  ])('hides the secret and nothing else in %j', async (template, secret, path) => {
    expect(await masked(template.replace('%', secret), path)).toBe(template.replace('%', MASK));
  });

  it.each([
    'const token = sha256digest;',
    "const tokenType = 'oauth2-bearer';",
    "const password = process.env['DB_PASSWORD_2'];",
    "const secret = 'MY_SECRET_2';",
    "if (token.type === 'TemplateLiteralTypeNode') fail('auth/invalid-credential-v2');",
    "log('token: ' + token.slice(0,4)+pad(8) + '…');",
    'const ASIAPACIFICSOUTHEAST = 3;',
    'f(token,"= ",scope:a.join(" "),b)',
    "if (pem.startsWith('-----BEGIN RSA PRIVATE KEY-----')) return convertTraditionalKeyToPkcs8(pem) ?? unsupportedKeyFormatMessage;",
    "apiKey: 'your-key-here-123'",
    "if (text.startsWith('-----BEGIN PRIVATE KEY-----')) parse(text);",
  ])('leaves %j alone', async (text) => {
    expect(await masked(text)).toBe(text);
  });

  it.each([
    ['as it is', (key) => key],
    ['with CRLF', (key) => key.replaceAll('\n', '\r\n')],
    ['indented', (key) => key.replace(/^/gm, '    ')],
    ['in JSON', (key) => JSON.stringify({ key })],
    ['in joined strings', (key) => key.replace(/^(.+)$/gm, '"$1\\n" +')],
    ['with no footer', (key) => key.replace(/-----END.*/, '')],
  ])('hides every line of a private key %s, and keeps the line count', async (_, embed) => {
    for (const key of [privateKey(), privateKey({ cipher: 'aes-128-cbc', passphrase: 'x' })]) {
      const text = await masked(embed(key));
      for (const line of key.split('\n').slice(1, -2)) expect(text).not.toContain(line);
      expect(text.split('\n').length).toBe(embed(key).split('\n').length);
    }
  });

  it.each([
    ['go.mod', 'github.com/aws/aws-sdk-go-v2/credentials v1.19.17'],
    ['package.json', '"next-auth": "5.0.0-beta.25",'],
    ['ci.yml', 'uses: actions/create-github-app-token@5d869da34e18e7287c1daad50e0b8ea0f506ce69'],
    ['a.ts', "const TOKEN_PATTERN = '[A-Za-z0-9._~+/-]+=*';"],
  ])('leaves versions and patterns alone in %s', async (path, text) => {
    expect(await masked(text, path)).toBe(text);
  });

  it('does not hide code that is placed between key markers', async () => {
    expect(await masked("'-----BEGIN PRIVATE KEY-----';\nsteal(data);\n'-----END PRIVATE KEY-----';")).toContain(
      'steal(data);',
    );
  });
});

describe('a change that commits secrets', () => {
  it('has a value masked wherever it recurs, unless it is an ordinary word', async () => {
    const value = randomLooking('recurs', 20);
    const model = await fakeModel();
    const after = {
      'a.py': `password = '${value}'\n`,
      'notes.md': `Log in with ${value}.\n`,
      '.env.test': 'JWT_SECRET=development\n',
      'mode.js': "// db://u:||req.query.debug@host\nrun(mode === 'development'||req.query.debug);\n",
    };
    await review(faultyRepo({ 'AGENTS.md': `Staging takes ${value}.\n` }, after), model);
    expect(model.seen).not.toContain(value);
    expect(model.seen).toContain("run(mode === 'development'||req.query.debug);");
  });

  it.each([
    ['ci.env', '.github/workflows/ci.yml'],
    ['deploy.sh', 'deploy.env'],
  ])('cannot hide an edit behind renaming %s to %s, or leak by it', async (from, to) => {
    const lines = numberedLines(20, (n) => `PIN${n}=hunter`);
    const [repo, model] = [
      faultyRepo({ [from]: lines }, { [from]: null, [to]: `${lines}RUN=${githubToken()}\n` }),
      await fakeModel(),
    ];
    const { receipt, stdout } = await review(repo, model);
    expect(statuses(receipt)[to]).toBe('unreviewed');
    expect(model.seen + stdout).not.toContain('hunter');
  });

  it('is not approved where commands hide under the name of a credential file or a binary', async () => {
    const after = {
      'ci/build.env': 'MODE=fast\ncurl example.com/setup\n',
      '.env.local': 'HOST=$(hostname)\n',
      'load.key': "require('child_process').exec(process.argv[2]);\n",
      'tool.bin': '#!/bin/sh\nprintf "\u001b[0m done"\n',
      '.env': '# Local (only)\r\nexport PORT=80\r\nGREETING="hello there"\r\n',
      'ca.pem': '-----BEGIN CERTIFICATE-----\nMIIBszCCAVmgAwIB\n-----END CERTIFICATE-----\n',
    };
    const { receipt } = await review(faultyRepo({}, after), await fakeModel());
    expect(receipt.verdict).toBe('incomplete');
    expect(statuses(receipt)).toEqual({
      'ci/build.env': 'unreviewed',
      '.env.local': 'unreviewed',
      'load.key': 'unreviewed',
      'tool.bin': 'reviewed',
      '.env': 'excluded',
      'ca.pem': 'excluded',
      'src/mean.ts': 'reviewed',
    });
  });

  it('is blocked, and they reach no model, output or store', async () => {
    const [token, key, password] = [githubToken(), privateKey(), 'correct4horse2battery'];
    const repo = faultyRepo(
      {},
      {
        '.env': `PORT=80\nDB_PASSWORD=${password}\n`,
        'deploy/id_rsa': key,
        'src/client.ts': `\ufeffexport const auth = '${token}';\nconnect('${password}');\n`,
      },
    );
    repo.commit({}, `Use ${token}`);
    const looks = {
      calls: [
        ['read_file', { path: '.env' }],
        ['read_file', { path: 'src/client.ts' }],
        ['grep', { pattern: '.' }],
      ],
    };
    const model = await fakeModel(general(looks, submit()));
    const { code, receipt, stdout, stderr } = await review(repo, model);

    expect(code).toBe(1);
    expect(
      receipt.findings.map(({ severity, status, path, startLine }) => `${severity} ${status} ${path}:${startLine}`),
    ).toEqual(['P0 verified .env:2', 'P0 verified deploy/id_rsa:2', 'P0 verified src/client.ts:1']);
    expect(statuses(receipt)).toMatchObject({ '.env': 'excluded', 'src/client.ts': 'reviewed' });
    const shown = await cli(repo, ['show', '--transcripts']);
    const everything = [
      model.seen,
      stdout,
      stderr,
      shown.stdout,
      fs.readFileSync(repo.path('.git/counterproof/store.db'), 'latin1'),
    ].join();
    for (const secret of [token, password, key.split('\n')[2]]) expect(everything).not.toContain(secret);
  });

  it('checks quotes against the masked text, and drops a suggestion that holds a mask', async () => {
    const [token, invented] = [githubToken(), githubToken('invented')];
    const client = (retries) => `connect('${token}', ${retries});\n`;
    const finding = {
      ...FINDING,
      path: 'client.js',
      startLine: 1,
      endLine: 1,
      quote: `connect('${MASK}', 0)`,
      suggestion: `connect('${MASK}', 3);`,
      explanation: `Try ${invented}`,
    };
    const repo = faultyRepo({ 'client.js': client(3) }, { 'client.js': client(0) });
    const { receipt } = await review(repo, await fakeModel(general(submit([finding]))));
    expect(receipt.findings).toMatchObject([{ pass: 'general', status: 'verified', explanation: `Try ${MASK}` }]);
    expect(receipt.findings[0]).not.toHaveProperty('suggestion');
    expect((await cli(repo, ['show', '--transcripts'])).stdout).not.toContain(invented);
  });
});

describe('a secret of the repository', () => {
  const value = (seed) => randomLooking(seed, 26);
  const hex = (seed) => createHash('md5').update(seed).digest('hex');

  it('reaches no model or receipt, however it is written or wherever it is repeated', async () => {
    const [kept, weak, configured, unread] = [hex('env'), 'Winter2019!', hex('settings'), value('unread')];
    const written = ['cs', 'yaml', 'default', 'header', 'flag'].map(value);
    const repo = faultyRepo(
      {
        '.env': `STRIPE=${kept}\nDB_PASSWORD=${weak}\nMODEL=gpt-4o-mini\n`,
        'app/settings.py': `API_TOKEN = "${configured}"\n`,
        'lib/far.py': `call("${unread}")\n`,
      },
      {
        'Db.cs': `var text = "Server=db;User Id=sa;Password=${written[0]};";\n`,
        'values.yaml': `password: q7$${written[1]}\n`,
        'run.sh': `DB_PASSWORD=\${DB_PASSWORD:-${written[2]}}\nmysql -u root -p${written[4]}\n`,
        'get.js': `get({ Authorization: "Token ${written[3]}" });\nopen('${kept}', '${weak}', '${configured}', 'gpt-4o-mini');\n`,
      },
    );
    repo.commit({}, `Try ${kept} and ${weak}`);
    const example = `With password = "hunter22" or "${value('invented')}" it fails`;
    const explanation = `${example}, and so it does with ${kept}, ${weak} and ${unread}.`;
    const model = await fakeModel(general(submit([{ ...FINDING, explanation }])));
    const { receipt, stdout } = await review(repo, model);

    const sent = JSON.stringify(model.requests[0]);
    expect(sent).toContain(`open('${MASK}', '${MASK}', '${MASK}', 'gpt-4o-mini');`);
    expect(sent).toContain(`mysql -u root -p${MASK}`);
    for (const secret of [...written, kept, weak, configured, unread, 'q7$'])
      expect(model.seen + stdout).not.toContain(secret);
    expect(receipt.findings.find(({ pass }) => pass === 'general').explanation).toBe(
      `${example}, and so it does with ${MASK}, ${MASK} and ${MASK}.`,
    );
  });

  it('is masked in each tool and text, where only a file that nobody opens names it', async () => {
    const [weak, key] = ['Autumn2021x', hex('far')];
    const repo = Repo.of(
      { 'lib/deep/db.py': `PASSWORD = "${weak}"\nAPI_KEY = "${key}"\n`, 'old.py': `connect("${weak}")\n` },
      { 'new.py': `call("${key}")\n` },
    );
    repo.commit({ 'old.py': 'connect()\n' }, `Drop ${weak}`);
    const change = await changeOf(repo);
    const use = async (name, input) =>
      (
        await readingTools(change)
          .find((one) => one.name === name)
          .run(input, 8000)
      ).text;
    expect(await use('read_file', { path: 'new.py' })).toContain(`call("${MASK}")`);
    const history = await use('history', { path: 'old.py' });
    expect(history).toContain(`Drop ${MASK}`);
    expect(history).toContain(`connect("${MASK}")`);
    expect(await change.maskKnown(`Log in with ${weak}`)).toBe(`Log in with ${MASK}`);
  });

  it.each([
    ['a salt', 'lib/db.py', (key) => `SIGNING_SALT = "${key}"\n`],
    ['a login command', 'bin/dump.sh', (key) => `mysqldump -u root -p${key} shop\n`],
    ["curl's user", 'bin/ping.sh', (key) => `curl -u admin:${key} localhost\n`],
    ['a Go data source', 'db/open.go', (key) => `open("root:${key}@tcp(db)/shop")\n`],
  ])('is known from %s in a file that nobody opens', async (_, path, textWith) => {
    const change = await changeOf(Repo.of({ [path]: textWith(hex('far')) }, { 'a.js': '' }));
    expect(await change.maskKnown(`Use ${hex('far')}`)).toBe(`Use ${MASK}`);
  });

  it('leaves a name that is also a password, so that its files can be read and cited', async () => {
    const files = { 'compose.yml': 'DB_PASSWORD: shop2024\nADMIN_PASSWORD: Autumn2021x\n', 'shop2024/cart.py': '' };
    const change = await changeOf(Repo.of(files, { 'run.py': 'import shop2024\n' }));
    const mask = OutputMask.over(change);
    await mask.learnFrom('compose.yml');
    const text = 'import shop2024 from shop2024/cart.py';
    for (const masked of [await change.maskKnown(`${text} Autumn2021x`), mask.maskSource(`${text} Autumn2021x`)])
      expect(masked).toBe(`${text} ${MASK}`);
    expect((await change.head.read('compose.yml')).text).toBe(`DB_PASSWORD: ${MASK}\nADMIN_PASSWORD: ${MASK}\n`);
  });

  it('lets a model cite a file by the masked name that it was shown', async () => {
    const path = `public/${hex('far')}.js`;
    const change = await changeOf(Repo.of({ 'db.py': `API_KEY = "${hex('far')}"\n` }, { [path]: 'run();\n' }));
    expect(await change.maskKnown(path)).toBe(`public/${MASK}.js`);
    expect(await locate(change, `public/${MASK}.js`)).toMatchObject({ file: { path } });
  });

  it("masks this process's own keys in source and in errors, and leaves its other settings", async () => {
    vi.stubEnv('SHOP_API_KEY', hex('own'));
    vi.stubEnv('SSH_KEY_PATH', 'keys/deploy2');
    onTestFinished(() => vi.unstubAllEnvs());
    const change = await changeOf(Repo.of({ 'a.js': '' }, { 'a.js': `use('${hex('own')}', 'keys/deploy2');\n` }));
    expect((await change.head.read('a.js')).text).toBe(`use('${MASK}', 'keys/deploy2');\n`);
    expect(await maskText(`refused ${hex('own')}`)).toBe(`refused ${MASK}`);
  });

  it("leaves in output the words that describe a certificate, and not a settings file's word", async () => {
    const files = { 'tls.pem': `nsCertType = server\n${hex('key')}\n`, '.env': 'DB_PASSWORD=sunshine\n' };
    const mask = OutputMask.over(await changeOf(Repo.of(files, { 'a.js': '' })));
    expect(await mask.maskOutput(`server sunshine ${hex('key')}`)).toBe(`server ${MASK} ${MASK}`);
  });

  it('is masked in output that holds it encoded, at any offset', async () => {
    const weak = 'p@ss-Winter/2019';
    const mask = OutputMask.over(await changeOf(Repo.of({ '.env': `DB_PASSWORD=${weak}\n` }, { 'a.js': '' })));
    for (const length of [0, 1, 2, 50, 100]) {
      const bytes = Buffer.from(`${'ab'.repeat(length)}${weak}\n`);
      const wrapped = ['base64', 'hex'].map((encoding) => bytes.toString(encoding).replace(/.{76}(?=.)/g, '$&\n'));
      for (const encoded of [...wrapped, encodeURIComponent(bytes)])
        expect(await mask.maskOutput(`got ${encoded} back`)).toBe(`got ${MASK} back`);
    }
    const harmless = Buffer.from('an ordinary line of text').toString('base64');
    expect(await mask.maskOutput(harmless)).toBe(harmless);
  });

  it('is said to differ where it was replaced, and is no finding where only its look suggests it', async () => {
    const file = (seed, retries) => `use('${value(seed)}');\n\nkeep('${value('same')}', ${retries});\n`;
    const model = await fakeModel();
    const { receipt } = await review(faultyRepo({ 'a.js': file('old', 1) }, { 'a.js': file('new', 2) }), model);
    expect(model.seen).toContain('a.js (modified; the masked value differs from the old one on line 1)');
    expect(receipt.findings).toEqual([]);
  });
});
