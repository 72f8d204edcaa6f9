import { KeyObject, webcrypto } from 'node:crypto';
import net from 'node:net';
import * as x509 from '@peculiar/x509';
import { memoize } from '../../../util/collections.ts';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export interface Authority {
  certificate: string;
  issue(host: string): Promise<{ cert: string; key: string }>;
}

/** Behind a proxy, npm checks the certificate of an IP address against the name localhost. */
const namesOf = (host: string): x509.JsonGeneralName[] =>
  net.isIP(host)
    ? [
        { type: 'ip', value: host },
        { type: 'dns', value: 'localhost' },
      ]
    : [{ type: 'dns', value: host }];

/** An authority that one command trusts. Its key exists only in this process's memory. */
export async function createAuthority(): Promise<Authority> {
  const newKeys = () => webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [ownKeys, serverKeys] = await Promise.all([newKeys(), newKeys()]);
  const issuer = 'CN=Counterproof setup proxy';
  const sign = async (subject: string, publicKey: webcrypto.CryptoKey, extensions: x509.Extension[]) => {
    const certificate = await x509.X509CertificateGenerator.create({
      ...{ subject, issuer, publicKey, signingKey: ownKeys.privateKey, signingAlgorithm: ALGORITHM },
      ...{ notBefore: new Date(Date.now() - DAY_MS), notAfter: new Date(Date.now() + 2 * DAY_MS) },
      // Python 3.13 refuses a chain without the two identifiers.
      extensions: [
        ...extensions,
        await x509.SubjectKeyIdentifierExtension.create(publicKey),
        await x509.AuthorityKeyIdentifierExtension.create(ownKeys.publicKey),
      ],
    });
    return certificate.toString('pem');
  };
  return {
    certificate: await sign(issuer, ownKeys.publicKey, [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    ]),
    issue: memoize(async (host: string) => ({
      key: String(KeyObject.from(serverKeys.privateKey).export({ type: 'pkcs8', format: 'pem' })),
      cert: await sign('CN=Package registry', serverKeys.publicKey, [
        new x509.SubjectAlternativeNameExtension(namesOf(host)),
        new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      ]),
    })),
  };
}
