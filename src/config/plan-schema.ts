/** Settings for plans and audits. */
export const planSettings = {};
