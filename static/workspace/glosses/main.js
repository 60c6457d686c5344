import { Workspace } from "./workspace.js";

new Workspace().start();
