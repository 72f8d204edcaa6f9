import fs from 'node:fs';
import tls from 'node:tls';
import { unique } from '../../../util/collections.ts';

export const AUTHORITY_VARIABLES = `NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT
  CARGO_HTTP_CAINFO GIT_SSL_CAINFO`.split(/\s+/);
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** A bundle can hold a private key too, which is left out. */
export function certificatesIn(file: string): string[] {
  try {
    return fs.readFileSync(file, 'utf8').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  } catch {
    return [];
  }
}

/** The authorities that any of the user's package managers would trust. */
export function trustedCertificates(env: NodeJS.ProcessEnv): string[] {
  const files = unique([...AUTHORITY_VARIABLES.flatMap((name) => env[name] ?? []), ...SYSTEM_BUNDLES]);
  return unique([...files.flatMap(certificatesIn), ...tls.rootCertificates]);
}
