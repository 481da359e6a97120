// Code generated from the OpenAPI document by tools/webtypes. DO NOT EDIT.

export interface components {
  schemas: {
    Actor: {
      id: string;
      kind: "key" | "person";
      name: string;
    };
    Block: {
      createdAt: string;
      host: string;
      reason: string;
    };
    Blocks: {
      hosts: components["schemas"]["Block"][];
    };
    Certificate: {
      expiresAt?: string;
      failedAt?: string;
      nextTryAt?: string;
      reason?: string;
      renewsAt?: string;
      state: "pending" | "issued" | "failed" | "unsupported" | "file";
    };
    Change: {
      action: "link.created" | "link.updated" | "link.deleted" | "link.restored" | "link.reverted" | "link.moved" | "link.erased";
      actor?: components["schemas"]["Actor"];
      after?: components["schemas"]["Content"];
      at: string;
      before?: components["schemas"]["Content"];
      fields: string[];
      id: string;
      job?: string;
    };
    Column: {
      example?: string;
      field?: string;
      name: string;
      undecided?: boolean;
      used: boolean;
    };
    Content: {
      cdnTtl?: string | null;
      disabled: boolean;
      expiresAt: string | null;
      fallbackUrl?: string | null;
      forwardQuery?: boolean | null;
      hasPassword?: boolean;
      importedClicks?: number;
      longUrl: string;
      maxClicks?: number | null;
      redirect: number;
      ref: string;
      rules?: components["schemas"]["Rule"][] | null;
      split?: components["schemas"]["Side"][] | null;
      startsAt?: string | null;
      tags: string[];
      title: string;
      workspace: string;
    };
    Deliveries: {
      deliveries: components["schemas"]["Delivery"][];
      next: string | null;
    };
    Delivery: {
      attempts: number;
      count?: number;
      error?: string;
      id: string;
      lastAttemptAt?: string | null;
      nextAttemptAt?: string | null;
      state: "pending" | "delivered" | "failed";
      status?: number;
      subject?: string;
      timestamp: string;
      type: string;
    };
    Domain: {
      allowed: boolean;
      appleAppSiteAssociation?: {
        [key: string]: unknown;
      };
      assetLinks?: {
        [key: string]: unknown;
      }[];
      blocked: ("rootUrl" | "notFoundUrl")[];
      certificate?: components["schemas"]["Certificate"];
      default: boolean;
      etag: string;
      name: string;
      notFoundMessage: string;
      notFoundUrl: string;
      rootUrl: string;
      url: string;
      workspaces: string[];
    };
    DomainEdit: {
      appleAppSiteAssociation?: {
        [key: string]: unknown;
      } | null;
      assetLinks?: {
        [key: string]: unknown;
      }[] | null;
      notFoundMessage?: string | null;
      notFoundUrl?: string | null;
      rootUrl?: string | null;
      workspaces?: string[] | null;
    };
    Domains: {
      domains: components["schemas"]["Domain"][];
    };
    EdgeStatus: {
      cacheBytes: number;
      cacheLimitBytes: number;
      cacheLinks: number;
      hitRate: number;
      host: string;
      lagSeconds: number;
      name: string;
      region: string;
      state: "current" | "lagging" | "silent";
      version: string;
      waitingClicks: number;
    };
    EditFailure: {
      code: string;
      detail: string;
      domain: string;
      shortUrl: string;
      status: number;
    };
    EditSample: {
      from: string;
      shortUrl: string;
      to: string;
    };
    Erasure: {
      containing?: string;
      dryRun?: boolean;
      ref?: string;
      tag?: string;
    };
    Event: {
      action: string;
      actor: components["schemas"]["Actor"];
      at: string;
      change?: string;
      count?: number;
      detail?: string;
      domain?: string;
      fields?: string[] | null;
      id: string;
      job?: string;
      key?: string;
      shortUrl?: string;
      target: string;
      workspace: string;
    };
    Events: {
      events: components["schemas"]["Event"][];
      incomplete?: boolean;
      next: string | null;
    };
    History: {
      changes: components["schemas"]["Change"][];
      next: string | null;
    };
    Job: {
      canUndo: boolean;
      cancelling?: boolean;
      changed: number;
      createdAt: string;
      createdBy?: components["schemas"]["Actor"];
      done: number;
      dryRun?: boolean;
      edit?: components["schemas"]["TagChange"];
      endedAt?: string | null;
      error?: string;
      failed: number;
      hasFiles: boolean;
      hasResult: boolean;
      id: string;
      keptUntil: string;
      kind: "upload" | "import" | "edit" | "delete" | "undo" | "erase" | "reindex";
      left: number;
      problems?: components["schemas"]["JobProblem"][] | null;
      state: "running" | "done" | "failed" | "cancelled";
      tag?: string;
      total: number;
      undoes?: string;
      undoneBy?: string;
      upload?: components["schemas"]["Upload"];
      waiting?: string;
      warnings?: string[] | null;
      workspace: string;
    };
    JobProblem: {
      detail: string;
      left?: boolean;
      line?: number;
      ref?: string;
      shortUrl?: string;
    };
    Jobs: {
      jobs: components["schemas"]["Job"][];
      next: string | null;
    };
    Key: {
      createdAt: string;
      createdBy?: components["schemas"]["Actor"];
      expiresAt: string | null;
      id: string;
      key?: string;
      lastUsedAt: string | null;
      monthlyQuota: number;
      name: string;
      operator: boolean;
      ratePerMinute: number;
      revokedAt: string | null;
      scopes: string[];
      state: "active" | "expired" | "revoked";
      workspace: string;
    };
    KeyEdit: {
      expiresAt?: string | null;
      monthlyQuota?: number | null;
      ratePerMinute?: number | null;
      ttl?: string | null;
    };
    Keys: {
      keys: components["schemas"]["Key"][];
    };
    LineMessage: {
      detail: string;
      line: number;
    };
    Link: {
      blockedUrls?: string[] | null;
      cdnTtl?: string;
      clicks?: number | null;
      clicksUsed?: number | null;
      code: string;
      createdAt: string;
      createdBy?: components["schemas"]["Actor"];
      disabled: boolean;
      domain: string;
      etag: string;
      expiresAt: string | null;
      fallbackBlocked?: boolean;
      fallbackUrl?: string;
      firstClickAt?: string | null;
      forwardQuery?: boolean;
      hasPassword: boolean;
      importedClicks?: number;
      lastClickAt?: string | null;
      longUrl: string;
      maxClicks?: number;
      redirect: 301 | 302 | 307 | 308;
      ref: string;
      rules?: components["schemas"]["Rule"][];
      shortUrl: string;
      split?: components["schemas"]["Side"][];
      startsAt?: string;
      state: "active" | "scheduled" | "expired" | "fallback" | "disabled" | "blocked" | "domain-removed" | "used-up";
      tags: string[];
      title: string;
      updatedAt?: string | null;
      updatedBy?: components["schemas"]["Actor"];
      workspace: string;
    };
    LinkEdit: {
      cdnTtl?: string | null;
      disabled?: boolean | null;
      expiresAt?: string | null;
      fallbackUrl?: string | null;
      forwardQuery?: boolean | null;
      longUrl?: string | null;
      maxClicks?: number | null;
      password?: string | null;
      redirect?: 301 | 302 | 307 | 308 | null;
      ref?: string | null;
      rules?: components["schemas"]["Rule"][] | null;
      split?: components["schemas"]["Side"][] | null;
      startsAt?: string | null;
      tags?: string[] | null;
      title?: string | null;
      ttl?: string | null;
    };
    LinkPage: {
      gaveUp?: boolean;
      incomplete?: boolean;
      links: components["schemas"]["Link"][];
      next: string | null;
      unlisted?: components["schemas"]["UnlistedLink"][] | null;
    };
    Location: {
      cachedOn: string[];
      code: string;
      exists: boolean | null;
      heir: string;
      homeRegion: string;
      mintedAt: string | null;
      owner: string;
      partition: number;
      style: "snowflake" | "compact" | "alias";
      worker: number | null;
    };
    Member: {
      role: "viewer" | "editor" | "admin";
      updatedAt: string;
      updatedBy: components["schemas"]["Actor"];
      who: string;
      workspace: string;
    };
    Members: {
      members: components["schemas"]["Member"][];
    };
    Move: {
      workspace: string;
    };
    NewBlocks: {
      allowPublicSuffixes?: boolean;
      hosts: string[];
      reason?: string;
    };
    NewDomain: {
      appleAppSiteAssociation?: {
        [key: string]: unknown;
      } | null;
      assetLinks?: {
        [key: string]: unknown;
      }[] | null;
      name: string;
      notFoundMessage?: string | null;
      notFoundUrl?: string | null;
      rootUrl?: string | null;
      workspaces?: string[] | null;
    };
    NewKey: {
      expiresAt?: string | null;
      monthlyQuota?: number;
      name: string;
      operator?: boolean | null;
      ratePerMinute?: number;
      scopes: ("read" | "write" | "admin" | "edge")[];
      ttl?: string | null;
      workspace?: string;
    };
    NewLink: {
      alias?: string;
      cdnTtl?: string | null;
      domain?: string;
      expiresAt?: string | null;
      fallbackUrl?: string | null;
      forwardQuery?: boolean | null;
      longUrl: string;
      maxClicks?: number | null;
      password?: string | null;
      redirect?: 301 | 302 | 307 | 308 | null;
      ref?: string;
      replace?: boolean;
      reuse?: boolean | null;
      rules?: components["schemas"]["Rule"][] | null;
      split?: components["schemas"]["Side"][] | null;
      startsAt?: string | null;
      style?: "snowflake" | "compact";
      tags?: string[] | null;
      title?: string;
      ttl?: string | null;
    };
    NewWebhook: {
      events: string[];
      url: string;
    };
    NodeStatus: {
      cacheBytes: number;
      cacheLimitBytes: number;
      cacheLinks: number;
      digest: string;
      gossip: string;
      hitRate: number;
      level: number;
      members: string[] | null;
      name: string;
      readOnly?: boolean;
      region: string;
      regionUrl: string;
      share: number;
      state: "alive" | "leaving" | "unreachable";
      version: string;
      worker: number;
    };
    Overview: {
      digest: string;
      edges: components["schemas"]["EdgeStatus"][];
      nodes: components["schemas"]["NodeStatus"][];
      outside: components["schemas"]["NodeStatus"][];
      region: string;
      regions: string[];
    };
    Point: {
      bots: number;
      clicks: number;
      time: string;
    };
    Prefix: {
      from: string;
      to: string;
    };
    Restore: {
      change?: string;
    };
    RowChange: {
      from: string;
      fromRef: string;
      line: number;
      shortUrl: string;
      to: string;
      toRef: string;
    };
    Rule: {
      longUrl: string;
      when: components["schemas"]["When"];
    };
    Session: {
      actor?: components["schemas"]["Actor"];
      cdnPurge?: boolean;
      cdnTtl?: string;
      contacts?: string[] | null;
      defaultTtl?: string;
      deletedFor?: string;
      expiresAt?: string | null;
      keyId?: string;
      name?: string;
      operator?: boolean | null;
      readOnly?: boolean;
      scopes?: string[] | null;
      signInUrl?: string;
      signedIn: boolean;
      workspace?: string;
    };
    Share: {
      clicks: number;
      name: string;
    };
    Side: {
      longUrl: string;
      weight: number;
    };
    Stats: {
      approximate?: boolean;
      bots: number;
      browsers: components["schemas"]["Share"][];
      clickedLinks?: number | null;
      clicks: number;
      countedSince?: string | null;
      countries: components["schemas"]["Share"][];
      destinations: components["schemas"]["Share"][];
      devices: components["schemas"]["Share"][];
      from: string;
      importedClicks?: number | null;
      links?: number | null;
      referrers: components["schemas"]["Share"][];
      regions: components["schemas"]["Share"][];
      series: components["schemas"]["Point"][];
      systems: components["schemas"]["Share"][];
      to: string;
      topLinks?: components["schemas"]["TopLink"][] | null;
      topTags?: components["schemas"]["Share"][] | null;
      totalBots: number;
      totalClicks: number;
      tz: string;
      unit: "hour" | "day";
    };
    Tag: {
      clickedLinks: number;
      clicks: number;
      lastUsedAt: string;
      links: number;
      name: string;
    };
    TagChange: {
      disabled?: boolean | null;
      expiresAt?: string | null;
      longUrl?: string | null;
      replacePrefix?: components["schemas"]["Prefix"];
    };
    TagEdited: {
      changed: number;
      destinations: number;
      examined: number;
      failed: components["schemas"]["EditFailure"][];
      fields?: string[] | null;
      incomplete?: boolean;
      next: string | null;
      otherDestinations?: number;
      samples: components["schemas"]["EditSample"][];
      unchanged: number;
    };
    TagMove: {
      cursor?: string;
      dryRun?: boolean;
      limit?: number;
      workspace: string;
    };
    Tags: {
      incomplete?: boolean;
      next: string | null;
      tags: components["schemas"]["Tag"][];
    };
    TopLink: {
      clicks: number;
      code: string;
      domain: string;
      longUrl: string;
      shortUrl: string;
      title: string;
    };
    Trial: {
      as?: components["schemas"]["TrialVisitor"];
      code?: string;
      domain?: string;
      edit?: components["schemas"]["LinkEdit"];
    };
    TrialDestination: {
      blocked?: boolean;
      longUrl: string;
      share: number;
    };
    TrialResult: {
      asksPassword?: boolean;
      destinations: components["schemas"]["TrialDestination"][];
      rule?: number | null;
      state: "active" | "scheduled" | "expired" | "fallback" | "disabled" | "blocked" | "domain-removed" | "used-up";
      usesClick?: boolean;
    };
    TrialVisitor: {
      address?: string;
      at?: string;
      country?: string;
      device?: "mobile" | "tablet" | "desktop" | "tv";
      language?: string;
      os?: "ios" | "android" | "windows" | "macos" | "linux" | "chromeos";
      query?: string;
    };
    UnlistedLink: {
      code: string;
      deleted: boolean;
      domain: string;
      shortUrl: string;
      workspace: string;
    };
    Upload: {
      columns: components["schemas"]["Column"][];
      created: number;
      domain: string;
      existing: number;
      expiresAt: string | null;
      maxClicks?: number;
      refColumn: string;
      repeated: number;
      samples: components["schemas"]["RowChange"][];
      style: string;
      updated: number;
      urlColumn: string;
      warnings: components["schemas"]["LineMessage"][];
      workbook: boolean;
    };
    Usage: {
      key: string;
      links: number;
      month: string;
      monthlyQuota: number;
      ratePerMinute: number;
      requests: number;
      resetsAt: string;
    };
    WarmEdge: {
      loaded: number;
      name: string;
      silent?: boolean;
      state?: "waiting" | "loading" | "retrying" | "done" | "full";
    };
    WarmOrder: {
      createdAt: string;
      expiresAt: string;
    };
    Warming: {
      edges: components["schemas"]["WarmEdge"][];
      order?: components["schemas"]["WarmOrder"];
      tag: string;
    };
    Webhook: {
      createdAt: string;
      createdBy: components["schemas"]["Actor"];
      events: string[];
      id: string;
      oldSecretsUntil?: string | null;
      secret?: string;
      url: string;
      workspace: string;
    };
    WebhookEdit: {
      events?: string[] | null;
      url?: string | null;
    };
    Webhooks: {
      webhooks: components["schemas"]["Webhook"][];
    };
    When: {
      after?: string;
      before?: string;
      country?: string[];
      device?: ("mobile" | "tablet" | "desktop" | "tv")[];
      language?: string[];
      network?: string[];
      os?: ("ios" | "android" | "windows" | "macos" | "linux" | "chromeos")[];
      query?: {
        [key: string]: string;
      };
    };
    Workspace: {
      name: string;
      role: "viewer" | "editor" | "admin";
    };
    Workspaces: {
      workspaces: components["schemas"]["Workspace"][];
    };
  };
  responses: never;
  parameters: never;
  requestBodies: never;
  headers: never;
  pathItems: never;
}
