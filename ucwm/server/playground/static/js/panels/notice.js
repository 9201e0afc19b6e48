// Whether the page is waiting, has failed, or shows results that are out of date.

import { $, setText } from "../dom.js";

export function showNotice({ isBusy, isOld = false, failure, result }) {
  const cause = failure ?? (isOld ? "Waiting for the server." : "");
  document.querySelector("main").ariaBusy = isBusy;
  document.body.classList.toggle("old", isOld && Boolean(result));
  $("notice").hidden = !cause;
  $("notice").classList.toggle("failed", Boolean(failure));
  setText($("notice"), isOld && result ? `${cause} The results shown are out of date.` : cause);
}
