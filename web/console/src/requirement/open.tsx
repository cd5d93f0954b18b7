import { openDialog } from "../ui/Dialog";
import { Submit } from "./Submit";

/** The form is part of the first load, so that no key typed right after `c` is lost. */
export const newRequirement = () => openDialog(<Submit />);
