// Each recipe of docs/logins.md, with tokens and keys of its service's shape.
import assert from "node:assert/strict";
import { generateKeyPairSync, sign } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { Client } from "../js/src/index.js";
import { ROOT, scratch, serve } from "./support.js";

const UNITY = ["idd:DOMAIN", "envId:ID", "upid:PROJECT_ID"];
// For each: the claims of a good token, the name that it gives, and changes that must each be refused.
const SERVICES = {
  Auth0: [{ iss: "https://TENANT.auth0.com/", aud: ["API_IDENTIFIER", "https://TENANT.auth0.com/userinfo"], scope: "openid" }, "Typed", { aud: "CLIENT_ID" }],
  Firebase: [{ iss: "https://securetoken.google.com/PROJECT_ID", aud: "PROJECT_ID", name: "Ada" }, "Ada", { aud: "other" }],
  Cognito: [{ iss: "https://cognito-idp.REGION.amazonaws.com/POOL_ID", token_use: "access", client_id: "CLIENT_ID", username: "Ada" }, "Ada", { token_use: "id" }, { client_id: undefined }],
  Keycloak: [{ iss: "https://HOST/realms/REALM", aud: "account", azp: "CLIENT_ID", typ: "Bearer", preferred_username: "Ada" }, "Ada", { azp: "other" }, { typ: "ID" }],
  Supabase: [{ iss: "https://PROJECT_ID.supabase.co/auth/v1", aud: "authenticated", user_metadata: { name: "Ada" } }, "Ada", { aud: "anon" }],
  Unity: [{ iss: "https://player-auth.services.api.unity.com", aud: [...UNITY, "envName:production"] }, "Typed", { aud: [...UNITY, "envName:test"] }, { aud: ["upid:other", "envName:production"] }],
};

function makeKey(kid) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const { n, e } = publicKey.export({ format: "jwk" });
  // As some Java and .NET libraries write a key: with null members, and a zero byte before the modulus.
  const jwk = { kid, kty: "RSA", use: null, crv: null, x: null, e, n: Buffer.concat([Buffer.of(0), Buffer.from(n, "base64url")]).toString("base64url") };
  const token = (claims) => {
    const body = [{ alg: "RS256", kid }, { sub: "auth0|1", exp: 4e9, ...claims }].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return `${body}.${sign("sha256", Buffer.from(body), privateKey).toString("base64url")}`;
  };
  return { jwk, token };
}

async function serveRecipe(t, service, keys) {
  const recipe = new RegExp(`### ${service}\n.*?\`\`\`toml\n(.*?)\`\`\``, "s").exec(readFileSync(join(ROOT, "docs/logins.md"), "utf8"))[1];
  const publisher = createServer((_, answer) => answer.setHeader("cache-control", "max-age=3600").end(JSON.stringify({ keys: [null, ...keys.map(({ jwk }) => jwk)] })));
  await once(publisher.listen(0, "127.0.0.1"), "listening");
  t.after(() => publisher.close());
  const config = join(scratch(t), "server.toml");
  writeFileSync(config, recipe.replace(/^jwks_url = .*/m, `jwks_url = "http://127.0.0.1:${publisher.address().port}/"`));
  const server = await serve(t, { flags: ["--config", config] });
  return async (jwt) => {
    const client = await Client.connect(server.url, { type: "join", preset: "classic", private: true, name: "Typed", jwt });
    client.close();
    return client.mirror.roster.get(1).name;
  };
}

const key = makeKey("first");
for (const [service, [claims, name, ...wrong]] of Object.entries(SERVICES)) {
  test(`the recipe for ${service} lets in its tokens and no others`, async (t) => {
    const enter = await serveRecipe(t, service, [key]);
    assert.equal(await enter(key.token(claims)), name);
    for (const change of [...wrong, { iss: "https://other.example/" }]) await assert.rejects(enter(key.token({ ...claims, ...change })), { code: "unauthorized" });
  });
}

test("a token that is signed with a new key gets in, though the old keys may be kept for an hour", async (t) => {
  const keys = [key];
  const enter = await serveRecipe(t, "Keycloak", keys);
  keys.push(makeKey("second"));
  assert.equal(await enter(keys[1].token(SERVICES.Keycloak[0])), "Ada");
});
