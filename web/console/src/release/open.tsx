import { openDialog } from "../ui/Dialog";
import { later } from "../ui/layout";

const Wizard = later(async () => (await import("./Wizard")).Wizard);

export const newRelease = (members: string[] = []) => openDialog(<Wizard members={members} />);
