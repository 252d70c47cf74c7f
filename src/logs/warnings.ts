/** Polling and saving meet the same trouble again and again, so each `topic` is reported once. */
export type Warn = (topic: string, message: string) => void;

export function oncePerTopic(report: (message: string) => void): Warn {
  const reported = new Set<string>();
  return (topic, message) => {
    if (!reported.has(topic)) report(message);
    reported.add(topic);
  };
}
