import {
  Activity,
  GitPullRequestArrow,
  Inbox,
  LayoutDashboard,
  type LucideIcon,
  Package,
  Settings,
} from "lucide-react";
import type { Phrase } from "../i18n";

export interface Place {
  href: string;
  name: Phrase;
  icon: LucideIcon;
  /** The key that leads here after `g`. */
  key: string;
  /** The addresses that belong to it. */
  holds: RegExp;
}

export const PLACES: Place[] = [
  { href: "/", name: "Dashboard", icon: LayoutDashboard, key: "d", holds: /^\/$/ },
  { href: "/approvals", name: "Approvals", icon: Inbox, key: "a", holds: /^\/approvals/ },
  {
    href: "/requirements",
    name: "Requirements",
    icon: GitPullRequestArrow,
    key: "r",
    holds: /^\/requirements/,
  },
  { href: "/releases", name: "Releases", icon: Package, key: "l", holds: /^\/releases/ },
  {
    href: "/execution",
    name: "Execution",
    icon: Activity,
    key: "e",
    holds: /^\/(execution|jobs|runs|artifacts)/,
  },
  { href: "/settings", name: "Settings", icon: Settings, key: "s", holds: /^\/settings/ },
];
