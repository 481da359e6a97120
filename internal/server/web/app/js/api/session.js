// Signing in and out. A key is sent once; after that only an HttpOnly cookie holds the sign-in.

import { call } from "./http.js";

const PATH = "/api/session";

/**
 * Who the browser is signed in as. Its workspace is this window's if they may act there, and otherwise another of theirs or "".
 * @returns {Promise<Api.Session>}
 */
export async function currentSession() {
  /** @type {Schemas["Session"]} */
  const session = await call("GET", PATH);
  return {
    signedIn: session.signedIn,
    signInUrl: session.signInUrl ?? "",
    actor: session.actor ?? { kind: "key", id: "", name: "" },
    keyId: session.keyId ?? "",
    name: session.name ?? "",
    expiresAt: session.expiresAt ?? "",
    workspace: session.workspace ?? "",
    scopes: session.scopes ?? [],
    operator: session.operator ?? false,
    contacts: session.contacts ?? [],
    defaultTtl: session.defaultTtl ?? "",
    deletedFor: session.deletedFor ?? "",
    cdnTtl: session.cdnTtl ?? "",
    cdnPurge: session.cdnPurge ?? false,
    readOnly: session.readOnly ?? false,
  };
}

/** @type {(key: string) => Promise<void>} */
export const signIn = (key) => call("POST", PATH, { json: { key }, workspace: null });

/** @type {() => Promise<void>} */
export const signOut = () => call("DELETE", PATH, { workspace: null });

/** @type {(session: Api.Session, need: Api.Scope | "operator") => boolean} */
export const can = (session, need) => (need === "operator" ? session.operator : session.scopes.includes(need));

/** @type {(session: Api.Session) => boolean} */
export const isPerson = (session) => session.actor.kind === "person";

/**
 * Whether the session may have more than one workspace.
 * @type {(session: Api.Session) => boolean}
 */
export const maySwitch = (session) => isPerson(session) || session.operator;
