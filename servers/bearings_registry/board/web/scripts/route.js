// The view is kept in the address after `#`, so Back works and any view can be linked to.

export const currentRoute = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function linkTo(route) {
  return `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value))}`;
}

export const tableLink = (object) => linkTo({ table: object.name });

/** Change part of the present view, with no new entry in the history. */
export function adjustRoute(changes) {
  location.replace(linkTo({ ...currentRoute(), ...changes }));
}
