/** The one filter on all text that leaves: diffs, titles, bodies, logs and messages. */
export interface Outbound {
  /** Registers a secret that became known after start-up, such as a refreshed login. */
  addSecret(secret: string): void;
  /** Known secrets in plain and encoded form, and terminal escapes. Quick enough for every line of a log. */
  redact(text: string): string;
  /** `redact`, and secretlint's patterns too. */
  scrub(text: string): Promise<string>;
  /** The kinds of secret that the text holds, by name and never by value. */
  findSecrets(text: string): Promise<string[]>;
}
