// The view is kept in the address after `#`, so Back works and any view can be linked to.

export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

export const tableLink = (object) => linkTo({ table: object.name });

/** Change part of the present view, with no new entry in the history. */
export function adjustRoute(changes) {
  history.replaceState(null, "", linkTo({ ...currentRoute(), ...changes }));
  announceRoute();
}

export function openRoute(route) {
  history.pushState(null, "", linkTo(route));
  announceRoute();
}

/** At once. Through `location` the view would follow a little later, and fast typing would lose letters. */
function announceRoute() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}
