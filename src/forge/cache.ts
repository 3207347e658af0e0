import type { ReplyStore } from "./forge.ts";

/** Keeps the replies used last, up to `maxChars` in all, in front of a store that lasts longer. */
export function createReplyCache(lasting?: ReplyStore, maxChars = 16_000_000): ReplyStore {
  const recent = new Map<string, string>();
  let chars = 0;
  const forget = (key: string): void => {
    const value = recent.get(key);
    if (value !== undefined) chars -= key.length + value.length;
    recent.delete(key);
  };
  const remember = (key: string, value: string): void => {
    forget(key);
    recent.set(key, value);
    chars += key.length + value.length;
    for (const oldest of recent.keys()) {
      if (chars <= maxChars) break;
      forget(oldest);
    }
  };
  return {
    get(key) {
      const value = recent.get(key) ?? lasting?.get(key);
      if (value !== undefined) remember(key, value);
      return value;
    },
    set(key, value) {
      remember(key, value);
      lasting?.set(key, value);
    },
  };
}
