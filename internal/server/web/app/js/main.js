// Starts the app, and keeps what the window shows true to who is signed in.

import { accessInWords } from "./admin/allowance.js";
import { Problem } from "./api/http.js";
import { currentSession, isPerson, maySwitch, signIn, signOut } from "./api/session.js";
import { rememberWorkspace, useWorkspace, workspaceInAddress } from "./api/workspace.js";
import { h } from "./lib/dom.js";
import { applyTheme, forgetCampaigns } from "./lib/preferences.js";
import { frame } from "./shell/frame.js";
import { cover, showGate, uncover } from "./shell/gate.js";
import { noAccess } from "./shell/noaccess.js";
import { startRouter } from "./shell/router.js";
import { lostCookie, SIGNED_IN_PAGE, signedInGate, signInAgain, signInGate } from "./shell/signin.js";
import { tellOtherWindows, watchSession } from "./shell/watch.js";
import { clearSignedOutErrors } from "./ui/form.js";
import { failure } from "./ui/states.js";
import { toast } from "./ui/toast.js";

/**
 * What the server last said.
 * @type {Api.Session}
 */
let latest;
/**
 * The pages, if they are drawn, and whose they are. They stay under a cover while that differs from the latest.
 * @type {{session: Api.Session, view: ReturnType<typeof frame>, router: ReturnType<typeof startRouter>} | undefined}
 */
let app;
let drawn = new AbortController();
/** Counts questions about the session, so that a late answer to an older one is ignored. */
let asked = 0;
let signingIn = false;

/** @type {(session: Api.Session) => string} */
const whoOf = ({ signedIn, actor }) => (signedIn ? `${actor.kind} ${actor.id}` : "");

/** @type {(session: Api.Session) => string} */
const accessOf = ({ workspace, scopes, operator }) => JSON.stringify([workspace, scopes, operator]);

const gateActions = { recheck, leave };

/**
 * Draws everything afresh.
 * @param {Api.Session} session
 * @param {string} [notice] says why
 */
function enter(session, notice) {
  drawn.abort();
  drawn = new AbortController();
  latest = session;
  app = undefined;
  uncover();
  const wanted = workspaceInAddress() || session.workspace;
  if (!session.signedIn) return showGate(signInGate(session, useKey), notice);
  if (!session.workspace || wanted !== session.workspace) return showGate(noAccess(session, wanted, gateActions, drawn.signal), notice);

  useWorkspace(session.workspace);
  const remember = () => rememberWorkspace(maySwitch(session) ? session.workspace : "");
  remember();
  addEventListener("focus", remember, { signal: drawn.signal });
  const view = frame(session, leave, drawn.signal);
  document.body.replaceChildren(...view.elements);
  app = { session, view, router: startRouter(session, view, drawn.signal, notice) };
}

/**
 * Follows a change of session, and keeps the page wherever that is safe.
 * @param {Api.Session} now
 * @param {boolean} [typedHere] whether it comes from a key that was typed in this window
 */
function follow(now, typedHere = false) {
  if (now.signedIn) app?.router.noteReadOnly(now);
  if (whoOf(now) === whoOf(latest) && accessOf(now) === accessOf(latest)) return;
  if (!app) return enter(now);
  latest = now;
  const { session, view, router } = app;
  if (!now.signedIn) return cover(signInAgain(session, useKey));

  // A key that has ended cannot sign in again, so one with just the same access may take its place.
  const replacesKey = typedHere && !isPerson(session) && accessOf(now) === accessOf(session);
  if (whoOf(now) !== whoOf(session) && !replacesKey) {
    const cause = typedHere ? "You are now signed in" : "Another window of this browser signed in";
    const lost = document.querySelector(".secret")
      ? " The new key that it showed cannot be shown again. If it was not copied, revoke it and make another."
      : "";
    return enter(now, `${cause} as ${now.name}, so the page of ${session.name} was closed.${lost}`);
  }
  if (now.workspace !== session.workspace) return cover(noAccess(now, session.workspace, gateActions, drawn.signal));

  const accessChanged = accessOf(now) !== accessOf(session);
  app.session = now;
  view.update(now);
  router.update(now, accessChanged && `Your access to ${now.workspace} has changed. It is now: ${accessInWords(now)}.`);
  if (!uncover()) return;
  toast("You can go on. If something was refused meanwhile, try it again.");
  clearSignedOutErrors();
  router.retryFailures();
}

async function recheck() {
  if (signingIn) return;
  const turn = ++asked;
  const now = await currentSession();
  if (turn === asked) follow(now);
}

/** @param {string} key */
async function useKey(key) {
  signingIn = true;
  asked++;
  try {
    await signIn(key);
    tellOtherWindows();
    const now = await currentSession();
    if (!now.signedIn) throw new Problem(0, lostCookie());
    follow(now, true);
  } finally {
    signingIn = false;
  }
}

async function leave() {
  await signOut().finally(tellOtherWindows);
  asked++;
  forgetCampaigns();
  useWorkspace("");
  rememberWorkspace("");
  drawn.abort();
  history.pushState(null, "", "/-/");
  enter({ ...latest, signedIn: false }, "You have signed out.");
}

async function start() {
  let session;
  try {
    session = await currentSession();
  } catch (error) {
    document.body.replaceChildren(h("main", { class: "gate" }, failure(error, start, "h1")));
    return;
  }
  // Company sign-in ends by loading the app.
  tellOtherWindows();
  if (location.pathname === SIGNED_IN_PAGE) {
    if (session.signedIn) {
      showGate(signedInGate(session));
      return window.close();
    }
    history.replaceState(null, "", "/-/");
  }
  enter(session);
  watchSession(recheck);
}

applyTheme();
start();
