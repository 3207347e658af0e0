import { type Marker, readMarker } from "../model/marker.ts";
import type { Api } from "./api.ts";
import type { Lister } from "./paging.ts";
import { loginOf, type RawAuthored, sameName } from "./shapes.ts";

/** Stands for the login of an App that cannot learn its own. Only a repo's admins can let an App write there. */
export const SOME_APP = "[bot]";

/** What every part of a forge adapter works with. */
export interface Session {
  api: Api;
  list: Lister;
  viewer(): Promise<string>;
}

/** Anyone can paste a marker, so it counts only in what the token's account wrote. */
export function ownMarker(raw: Pick<RawAuthored, "user" | "body">, viewer: string): Marker | undefined {
  const author = loginOf(raw.user);
  const isOurs = viewer === SOME_APP ? author.endsWith(SOME_APP) : sameName(author, viewer);
  // An owner who shares our login and quotes us in a reply has not written a marker.
  return isOurs ? readMarker(raw.body?.replace(/^[ \t]*>.*/gm, "")) : undefined;
}

/** A test for whether something on the forge is the result of sending `body`. */
export function isWriteOf(body: string, viewer: string): (raw: Pick<RawAuthored, "user" | "body">) => boolean {
  const wanted = ownMarker({ user: { login: viewer }, body }, viewer);
  if (!wanted) throw new Error("A body sent to the forge must end in a marker");
  return (raw) => {
    const marker = ownMarker(raw, viewer);
    return marker?.job === wanted.job && marker.step === wanted.step;
  };
}
