import { memo, useEffect, useRef, useState } from "react";
import Rendered, { type Components } from "react-markdown";
import gfm from "remark-gfm";
import { t } from "../i18n";
import { Output } from "../ui/layout";

/** Parsing more than this would freeze the tab, so it is shown as it was written. */
const LARGEST = 150_000;

// The text is an agent's. Raw HTML stays text and script URLs are dropped, both by the library's default.
const COMPONENTS: Components = {
  h1: ({ children }) => <h3 className="h1">{children}</h3>,
  h2: ({ children }) => <h4 className="h2">{children}</h4>,
  h3: ({ children }) => <h5 className="h3">{children}</h5>,
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => <span className="muted">[{alt || src}]</span>,
  input: ({ checked }) => (
    <input type="checkbox" checked={checked} disabled aria-label={t(checked ? "Done" : "Open")} />
  ),
};

export const Markdown = memo(function Markdown({ text, contents }: { text: string; contents?: boolean }) {
  const body = useRef<HTMLDivElement>(null);
  const [headings, setHeadings] = useState<Element[]>([]);
  useEffect(() => {
    if (contents && text) setHeadings([...(body.current?.querySelectorAll(".h1, .h2, .h3") ?? [])]);
  }, [contents, text]);
  if (text.length > LARGEST) return <Output>{text}</Output>;
  return (
    <div className="document">
      <div ref={body} className="markdown">
        <Rendered remarkPlugins={[gfm]} components={COMPONENTS}>
          {text}
        </Rendered>
      </div>
      {headings.length > 1 && (
        <nav className="contents" aria-label={t("Contents")}>
          <strong>{t("Contents")}</strong>
          {headings.map((it, index) => (
            <button
              key={index}
              type="button"
              className={`clip to-${it.className}`}
              onClick={() => it.scrollIntoView()}
            >
              {it.textContent}
            </button>
          ))}
        </nav>
      )}
    </div>
  );
});
