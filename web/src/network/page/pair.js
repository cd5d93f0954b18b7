const form = document.querySelector("form");
const ready = document.querySelector("section");
const problem = document.querySelector("#problem");

async function ask(path, options) {
  try {
    return await (await fetch(path, options)).json();
  } catch {
    return { error: { message: "The server did not answer.", next: "Run `workspace web status`." } };
  }
}

function pair(code, label) {
  return ask("/api/pair", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    // Under the page's own policy some browsers would send `Origin: null`.
    referrerPolicy: "same-origin",
    body: JSON.stringify({ code, label: label || `Browser on ${navigator.platform}` }),
  });
}

function show({ session, error }) {
  form.hidden = Boolean(session);
  ready.hidden = !session;
  problem.textContent = error ? `${error.message} ${error.next ?? ""}` : "";
  if (session) {
    const until = new Date(session.expires_at).toLocaleString();
    document.querySelector("#session").textContent = `Paired as “${session.label}” until ${until}.`;
  } else {
    form.elements.code.focus();
  }
}

async function open() {
  // A fragment never reaches a server's or a proxy's log. This keeps it out of the history too.
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  history.replaceState(null, "", location.pathname);
  const paired = code ? await pair(code) : {};
  const { session } = paired.session ? paired : await ask("/api/session");
  show(session ? { session } : paired);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  show(await pair(form.elements.code.value, form.elements.label.value));
});
addEventListener("hashchange", open);
await open();
