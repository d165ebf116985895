// The tabs. The address is #TAB or #TAB/OBJECT.
import { readStatus } from "./api.js";
import { $, icon } from "./dom.js";
import * as find from "./find.js";
import { attempt } from "./notices.js";
import * as objects from "./objects.js";
import * as search from "./search.js";
import * as teach from "./teach.js";

const tabs = new Map(Object.entries({ teach, find, objects, search }));
let current = null;

async function navigate() {
  const [wanted, object = ""] = location.hash.slice(1).split("/");
  const name = tabs.has(wanted) ? wanted : "teach";
  current?.leave();
  current = tabs.get(name);
  for (const each of tabs.keys()) {
    $(`#${each}-tab`).hidden = each !== name;
    $(`nav [href="#${each}"]`).ariaCurrent = each === name ? "page" : null;
  }
  document.title = `${$(`#${name}-tab`).ariaLabel} · Fovea`;
  scrollTo(0, 0);
  await current.enter(decodeURIComponent(object));
}

// The token is stored by now, and need not stay on the screen.
history.replaceState(null, "", location.pathname + location.hash);
for (const element of document.querySelectorAll("[data-icon]")) element.prepend(icon(element.dataset.icon));
// A file that is dropped where none is wanted must not replace the page.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());
addEventListener("hashchange", () => attempt(navigate));

await attempt(readStatus);
search.follow();
await attempt(navigate);
