// A real OpenID Connect issuer on loopback. Its development pages sign on any name with any password.
// Usage: node issuer.mjs PORT REDIRECT_URI KEYS, where KEYS is a file of private JWKs, the one in use first.

import { readFileSync } from "node:fs";

import Provider from "oidc-provider";

const [port, redirect, keys] = process.argv.slice(2);
const groups = { boss: ["staff", "it"], cleo: ["staff", "editors"], ana: ["staff"] };

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients: [{ client_id: "console", client_secret: "the console's", redirect_uris: [redirect], token_endpoint_auth_method: "client_secret_post" }],
  jwks: { keys: JSON.parse(readFileSync(keys, "utf8")) },
  cookies: { keys: ["for tests"] },
  scopes: ["openid", "offline_access", "memory"],
  extraTokenClaims: (_, token) => ({ org: { id: "acme" }, groups: groups[token.accountId] }),
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: (_, audience) => ({ audience, scope: "memory", accessTokenFormat: "jwt" }),
    },
  },
});
provider.listen(Number(port), "127.0.0.1", () => console.log("listening"));
