// Talks to the server, and keeps what every page's answer says of the whole project.

export const project = { counts: {}, boxes: {} };

/** GET, or POST where there is a body. Throws the server's one-line reason. */
export async function ask(path, body) {
  const sending = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, body === undefined ? {} : sending).catch(() => {
    throw new Error("wildprint does not answer; is `wildprint review` still running?");
  });
  if (!response.ok) throw Object.assign(new Error(await response.text()), { refused: response.status < 500 });
  const answer = await response.json();
  if (answer.counts) {
    Object.assign(project, { counts: answer.counts, boxes: answer.boxes });
    showCounts(answer.counts);
  }
  return answer;
}

export function showCounts(counts) {
  for (const [name, count] of Object.entries(counts)) {
    document.querySelector(`[data-count=${name}]`)?.replaceChildren(count ? count.toLocaleString() : "");
  }
}

export const pictureUrl = (id) => `pictures/${id}${id in project.boxes ? `?box=${project.boxes[id]}` : ""}`;
