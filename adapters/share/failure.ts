import { AuthFailure, Failure, GitError, NetworkFailure } from "../../core/errors.ts";
import { withoutCredentials } from "../../core/share/remotes.ts";

export type RemoteError = AuthFailure | NetworkFailure | GitError | Failure;

// Git exits 128 for all of these, so only its words and those of ssh, curl and the forges tell them apart.
const unknownHost = /host key verification failed/i;
const denied =
  /authentication fail|could not read (?:username|password)|permission (?:to .* )?denied|access (?:denied|to .* not granted)|(?:error:|HTTP) 40[13]\b|(?:not |un)authori[sz]ed|not allowed to|marked as read only/i;
const missing =
  /does not appear to be a git repository|repository .*not found|cannot find repository|looking for could not be found|(?:error:|HTTP) 404\b/i;
const otherHash = /hash algorithm|mismatched algorithms/;
const tooLarge = /(?:error:|HTTP) 413\b|pack exceeds maximum allowed size/;
const unreachable =
  /unable to (?:access|connect|look up)|could not resolve|connection (?:refused|reset|closed)|timed out|unreachable|no route to host|RPC failed|early EOF|hung up|unexpected disconnect/i;

/** Git says this after every failure over SSH, whatever the cause. */
const guess = /\nfatal: Could not read from remote repository\.\s+Please make sure[^]*/;

/** Why git could not talk to a remote, from its stderr. */
export const failureOf = (url: string, stderr: string): RemoteError => {
  const place = withoutCredentials(url);
  const said = withoutCredentials(stderr.replace(guess, "").trim());
  if (unknownHost.test(said)) {
    return new AuthFailure({
      message: `ssh does not trust the host of ${place}:\n${said}`,
      fix: "Check the host's key with its owner, and accept it by connecting once with ssh in a terminal.",
    });
  }
  if (denied.test(said)) {
    return new AuthFailure({
      message: `${place} refused access:\n${said}`,
      fix: "agit uses git's own credentials: set up a credential helper, or an SSH key that has access and is in ssh-agent.",
    });
  }
  if (missing.test(said)) {
    return new Failure({
      message: `There is no git repository at ${place}.`,
      fix: "Check the URL and your access. Make an empty repository there, or run `agit hub init DIR`.",
    });
  }
  if (otherHash.test(said)) {
    return new Failure({
      message: `${place} is a SHA-256 repository, and an agent's commits are SHA-1.`,
      fix: "Make the repository with SHA-1 as its object format.",
    });
  }
  if (tooLarge.test(said)) {
    return new Failure({
      message: `The push is larger than ${place} takes at once:\n${said}`,
      fix: "Push a few sessions at a time: agit push REF...",
    });
  }
  if (unreachable.test(said)) {
    return new NetworkFailure({
      message: `${place} could not be reached:\n${said}`,
      fix: "Check the URL and the network, and try again.",
    });
  }
  return new GitError({ message: `git failed on ${place}:\n${said}` });
};
