// Stands in for "@trailblaze/scripting", with types that are as narrow as the real ones.

export interface Device {
  platform: "android" | "ios" | "web"; // the real type lacks "desktop" too
  driverType: string;
}

export interface Context {
  device?: Device;
  tools: { takeSnapshot(args: { screenName: string }): Promise<string> };
}

export interface Spec {
  description: string;
  supportedPlatforms?: ReadonlyArray<"android" | "ios" | "web" | "desktop">;
  surfaceToLlm?: boolean;
  isRecordable?: boolean;
  requiresHost?: boolean;
  trailhead?: { to?: string; dynamic?: boolean };
}

function tool<Input = Record<string, never>>(
  spec: Spec,
  handler: (input: Input, ctx: Context) => Promise<string>,
) {
  // Like the SDK, this validates nothing and fills in no default.
  const run = (args: Input | undefined, context: { device?: Device }, client: Context) =>
    handler(args || ({} as Input), { device: context.device, tools: client.tools });
  return Object.assign(run, { spec });
}

export const trailblaze = { tool };
