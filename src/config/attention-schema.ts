/** Settings for how the bot asks for attention. Each can be set again for one repo. */
export const attentionSettings = {};
