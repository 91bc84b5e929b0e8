// Shows the screen that the address names.
import { hideStatus } from "./connection.js";
import { byId } from "./dom.js";
import { Menu } from "./menu.js";
import { parse, rename } from "./routes.js";
import { keepSignIn, signIn } from "./identity.js";
import { seatIn } from "./seats.js";
import { keep, recall } from "./storage.js";
import { setUpSound } from "./sound.js";
import { Visit } from "./visit.js";

const menu = new Menu();
/** @type {Visit | undefined} */
let visit;

/** @param {boolean} hasAccepted Whether someone who was invited has been asked for a name. */
function show(hasAccepted) {
  const route = parse(location.hash);
  if (route.jwt) {
    // Out of the address, where it would be shared with the link.
    keepSignIn(route.jwt);
    rename(route);
  }
  // This tab stays with its person, whoever signs in on another.
  keep("jwt", signIn(), "sessionStorage");
  visit?.stop();
  visit = undefined;
  hideStatus();
  const isInvited = route.screen === "join" ? !seatIn(route.target) : Boolean(route.party) && route.party !== recall("party");
  const needsName = isInvited && !hasAccepted && !recall("name") && !signIn();
  byId("match").hidden = true;
  byId("menu").hidden = route.screen !== "menu" && !needsName;
  document.title = "Paint War";
  if (byId("menu").hidden) visit = new Visit(route);
  else menu.show(needsName ? () => show(true) : undefined);
}

addEventListener("popstate", () => show(false));
// A page that comes back from the browser's cache has lost its connection.
addEventListener("pageshow", ({ persisted }) => persisted && show(false));
setUpSound();
show(false);
