/** Settings for labelled issues. */
export const watchSettings = {};

/** Those that can be set again for one repo. */
export const issueSettings = {};
