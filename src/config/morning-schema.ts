/** Settings for the brief, the feed and notifications. */
export const morningSettings = {};
