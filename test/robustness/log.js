// Collects what Babylon's Logger is told during each test.
import { Logger } from "@babylonjs/core/Misc/logger.js";

export const logged = [];

beforeEach(() => {
  logged.length = 0;
  Logger.Warn = Logger.Error = (message) => logged.push(String(message));
});
