import { Workspace } from "./workspace.js";

export const workspace = new Workspace();
workspace.shell.start();
