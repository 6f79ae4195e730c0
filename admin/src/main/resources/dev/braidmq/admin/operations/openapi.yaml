openapi: 3.0.3
info:
  title: Braid
  version: "1"
  description: >-
    Braid's own routes. RabbitMQ's management API is served beside them, under /api. A user needs the tag management,
    policymaker, monitoring or administrator, and permissions in a vhost to act in it. A change is on disk when its
    answer comes. Totals count from the broker's start.
servers:
  - url: /api/braid/v1
security:
  - basic: []
  - bearer: []
paths:
  /:
    get:
      summary: List these routes
      responses:
        "200": {description: Each as METHOD and path, content: {application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      summary: This file
      security: []
      responses:
        "200": {description: The file, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Error"}
  /status:
    get:
      summary: The broker at a glance
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /status/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: The same, counting one vhost
      responses:
        "200": {$ref: "#/components/responses/Status"}
        default: {$ref: "#/components/responses/Error"}
  /space:
    get:
      summary: What holds the disk space
      responses:
        "200": {$ref: "#/components/responses/Space"}
        default: {$ref: "#/components/responses/Error"}
  /space/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: The same, counting one vhost's holders
      responses:
        "200": {$ref: "#/components/responses/Space"}
        default: {$ref: "#/components/responses/Error"}
  /delayed:
    get:
      summary: Count the delayed messages and retries that wait, by address
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/DelayedRows"}
        default: {$ref: "#/components/responses/Error"}
  /delayed/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: Count the delayed messages and retries that wait in a vhost, by address
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/DelayedRows"}
        default: {$ref: "#/components/responses/Error"}
  /delayed/{vhost}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Drop the delayed messages and retries that wait for an exchange, queue, topic or channel
      requestBody:
        content: {application/json: {schema: {type: object, required: [address], properties: {address: {type: string}}}}}
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /dead-letters/{vhost}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Drop the dead letters that wait at a queue or channel, even a deleted one
      requestBody:
        content: {application/json: {schema: {type: object, required: [address], properties: {address: {type: string}}}}}
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /vhosts/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    put:
      summary: Make a vhost, or change only the settings that are named, for administrators
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                description: {type: string}
                tags: {type: array, items: {type: string}}
                default_queue_type: {type: string, enum: [classic, quorum, stream]}
                protected_from_deletion: {type: boolean}
                limits: {type: object, description: In place of all that it has}
                tracing: {type: boolean, description: Until the broker restarts or another node leads}
      responses:
        "201": {description: Made}
        "204": {description: It was there already}
        default: {$ref: "#/components/responses/Error"}
  /cluster:
    get:
      summary: The cluster as its leader sees it, or 404 on a single node
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Error"}
  /cluster/local:
    get:
      summary: The cluster as the node that is asked sees it, with or without a leader
      responses:
        "200": {$ref: "#/components/responses/Cluster"}
        default: {$ref: "#/components/responses/Error"}
  /cluster/leader:
    post:
      summary: Hand the lead to a member, or to the best placed, for administrators
      requestBody:
        content: {application/json: {schema: {type: object, properties: {name: {type: string}}}}}
      responses:
        "202": {description: The name of the member that is about to lead, content: {application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
  /cluster/members/{name}:
    parameters:
      - $ref: "#/components/parameters/name"
    put:
      summary: Make a member of a node that has copied the data, for administrators
      requestBody:
        content: {application/json: {schema: {type: object, required: [address], properties: {address: {type: string}}}}}
      responses:
        "201": {description: It has caught up and votes}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove a member that does not lead, for administrators
      responses:
        "204": {description: Removed}
        default: {$ref: "#/components/responses/Error"}
  /backup:
    get:
      summary: Stream a consistent copy of the data folder, for administrators
      responses:
        "200": {description: A zip that unpacks to a data folder, content: {application/zip: {}}}
        default: {$ref: "#/components/responses/Error"}
  /exchanges/{vhost}/{name}/publish:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Publish to an exchange
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Outgoing"}}}
      responses:
        "200": {$ref: "#/components/responses/Published"}
        default: {$ref: "#/components/responses/Error"}
  /queues:
    get:
      summary: List queues
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Queues"}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List the queues of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Queues"}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    get:
      summary: Describe a queue
      responses:
        "200": {$ref: "#/components/responses/Queue"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Delete a queue with its messages, and never a topic
      parameters:
        - {name: if-empty, in: query, schema: {type: boolean}, description: Refuse if it has ready messages.}
        - {name: if-unused, in: query, schema: {type: boolean}, description: Refuse if it has consumers.}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}/keys:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    get:
      summary: Name its largest keys and its oldest blocked one
      description: It must have order-by or fair-by. Keys are read from its messages and so need the right to read.
      responses:
        "200": {$ref: "#/components/responses/Keys"}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}/publish:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Publish to a queue
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Outgoing"}}}
      responses:
        "200": {$ref: "#/components/responses/Published"}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Drop the ready messages
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Stop deliveries from a queue
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /queues/{vhost}/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Deliver again
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /topics:
    get:
      summary: List topics
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Topics"}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List the topics of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Topics"}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    get:
      summary: Describe a topic with its partitions
      responses:
        "200": {$ref: "#/components/responses/Topic"}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Make a topic
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NewTopic"}}}
      responses:
        "201": {description: Made}
        "204": {description: It was there already}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Delete a topic with its channels
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/bindings:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    get:
      summary: List the bindings to a topic, in RabbitMQ's shape
      responses:
        "200":
          description: OK
          content: {application/json: {schema: {type: array, items: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/publish:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Publish to a topic
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Outgoing"}}}
      responses:
        "200": {$ref: "#/components/responses/Published"}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Drop all that it retains, for every reader
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Stop deliveries from a topic to its channels
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Deliver again
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /groups:
    get:
      summary: List channels and consumer groups
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Groups"}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List the channels and consumer groups of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Groups"}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
    get:
      summary: List the channels and consumer groups of a topic
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Groups"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{vhost}/{topic}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    get:
      summary: Describe a channel
      responses:
        "200": {$ref: "#/components/responses/Group"}
        default: {$ref: "#/components/responses/Error"}
    put:
      summary: Make a channel
      responses:
        "201": {description: Made}
        "204": {description: It was there already}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Delete a channel
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /channels/{vhost}/{topic}/{name}/keys:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    get:
      summary: Name its largest keys and its oldest blocked one
      description: It must have order-by or fair-by. Keys are read from its messages and so need the right to read.
      responses:
        "200": {$ref: "#/components/responses/Keys"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{vhost}/{topic}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Drop all that it has not finished
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{vhost}/{topic}/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Stop deliveries from a channel
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /channels/{vhost}/{topic}/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Deliver again
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    get:
      summary: Describe a consumer group in one topic
      responses:
        "200": {$ref: "#/components/responses/Group"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Delete a consumer group's offsets in one topic, which then keeps nothing for it
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /consumer-groups/{vhost}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    delete:
      summary: Delete a consumer group in all topics, with its retries and dead letters
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Move it to the end of the topic
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}/{name}/pause:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Stop deliveries from a group, in all its topics
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}/{name}/mode:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Say how the members that leave it to the broker read a topic, making the group if need be
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/ConsumeMode"}}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /groups/{vhost}/{topic}/{name}/resume:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/topic"
      - $ref: "#/components/parameters/name"
    post:
      summary: Deliver again
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /lists:
    get:
      summary: List Redis lists
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Lists"}
        default: {$ref: "#/components/responses/Error"}
  /lists/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List the Redis lists of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Lists"}
        default: {$ref: "#/components/responses/Error"}
  /lists/{vhost}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/db"
    get:
      summary: Describe a list
      responses:
        "200": {$ref: "#/components/responses/List"}
        default: {$ref: "#/components/responses/Error"}
  /lists/{vhost}/{name}/publish:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/db"
    post:
      summary: Push an item
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Outgoing"}}}
      responses:
        "200": {$ref: "#/components/responses/Published"}
        default: {$ref: "#/components/responses/Error"}
  /lists/{vhost}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
      - $ref: "#/components/parameters/db"
    post:
      summary: Drop every item
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /damage:
    get:
      summary: List what is set aside as damaged, which is 128 rows at most
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/DamageList"}
        default: {$ref: "#/components/responses/Error"}
  /damage/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List that of a vhost, and that of none in particular
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/DamageList"}
        default: {$ref: "#/components/responses/Error"}
  /damage/{id}/give-up:
    parameters:
      - {name: id, in: path, required: true, schema: {type: string}}
    post:
      summary: Drop one damaged message, value, chunk or page from all who hold it, for administrators
      responses:
        "200":
          description: How many messages, or keys and members, were dropped
          content: {application/json: {schema: {properties: {dropped: {type: integer}}}}}
        default: {$ref: "#/components/responses/Error"}
  /undeliverables:
    get:
      summary: List the undeliverable messages, with a row for each vhost and reason
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Undeliverables"}
        default: {$ref: "#/components/responses/Error"}
  /undeliverables/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List those of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Undeliverables"}
        default: {$ref: "#/components/responses/Error"}
  /undeliverables/{vhost}/{name}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    get:
      summary: Count those of one reason, or with the name "all" of any
      responses:
        "200": {$ref: "#/components/responses/Undeliverable"}
        default: {$ref: "#/components/responses/Error"}
  /undeliverables/{vhost}/{name}/purge:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Drop them, which takes the right to read every name
      responses:
        "200": {$ref: "#/components/responses/Purged"}
        default: {$ref: "#/components/responses/Error"}
  /session:
    post:
      summary: Log in to the console
      security: []
      parameters:
        - {name: x-braid-console, in: header, required: true, schema: {type: string}}
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [username, password]
              properties: {username: {type: string}, password: {type: string}}
      responses:
        "204": {description: Sets a cookie. It stands for Basic credentials in any request that has x-braid-console.}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: The user's tags, and their permissions in each vhost that they see
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Log out
      security: []
      parameters:
        - {name: x-braid-console, in: header, required: true, schema: {type: string}}
      responses:
        "204": {description: The cookie no longer counts}
        default: {$ref: "#/components/responses/Error"}
  /history:
    get:
      summary: The last hour of backlog, each protocol's rates, disk and memory
      parameters:
        - {name: since, in: query, schema: {type: integer}, description: Leave out the steps before this time in milliseconds}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /history/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: The last hour of one vhost
      parameters:
        - {name: since, in: query, schema: {type: integer}, description: Leave out the steps before this time in milliseconds}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /history/{vhost}/{kind}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - {name: kind, in: path, required: true, schema: {type: string, enum: [exchange, queue, topic, channel, group, list, link]}}
    get:
      summary: The last hour of one thing, which is recorded from now on if it was too quiet to be
      parameters:
        - {name: name, in: query, required: true, schema: {type: string}}
        - {name: within, in: query, schema: {type: string}, description: The topic of a channel or group or the database of a list}
        - {name: since, in: query, schema: {type: integer}, description: Leave out the steps before this time in milliseconds}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/History"}}}}
        default: {$ref: "#/components/responses/Error"}
  /attention:
    get:
      summary: What needs attention, the worst first
      parameters:
        - {name: id, in: query, schema: {type: string}, description: Look only at this thing. Write it as the flow map does.}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Attention"}}}}
        default: {$ref: "#/components/responses/Error"}
  /attention/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: What needs attention in a vhost
      parameters:
        - {name: id, in: query, schema: {type: string}, description: Look only at this thing. Write it as the flow map does.}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Attention"}}}}
        default: {$ref: "#/components/responses/Error"}
  /consumers/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: The first 1,000 consumers or group members of one thing, or the consumers of one connection
      parameters:
        - {name: address, in: query, schema: {$ref: "#/components/schemas/Address"}}
        - {name: connection, in: query, schema: {type: string}, description: A connection's name instead}
      responses:
        "200":
          description: A member has a filter. Others have a connection, group, prefetch and unacknowledged.
          content: {application/json: {schema: {type: array, items: {type: object, required: [client, address, protocol, active, queue]}}}}
        default: {$ref: "#/components/responses/Error"}
  /flow/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: The busiest things in a vhost, and the ways between them
      parameters:
        - {name: focus, in: query, schema: {type: string}, description: Keep what leads to or from the thing of this id}
        - $ref: "#/components/parameters/filter"
        - {name: show, in: query, schema: {type: array, items: {type: string}}, description: Ids to include in any case}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 200, default: 40}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/FlowMap"}}}}
        default: {$ref: "#/components/responses/Error"}
  /flow/{vhost}/trace:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Say where a message would go, without sending or counting it
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [exchange]
              properties: {exchange: {type: string}, routing_key: {type: string}, properties: {type: object}}
      responses:
        "200": {description: OK, content: {application/json: {schema: {$ref: "#/components/schemas/Trace"}}}}
        default: {$ref: "#/components/responses/Error"}
  /topics/{vhost}/{name}/spread:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/name"
    post:
      summary: Widen a topic, and deal what a group has not finished over its partitions
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Spreading"}}}
      responses:
        "200": {$ref: "#/components/responses/Spread"}
        default: {$ref: "#/components/responses/Error"}
  /peek/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Browse and search a page of messages, changing nothing
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Peek"}}}
      responses:
        "200": {$ref: "#/components/responses/Peeked"}
        default: {$ref: "#/components/responses/Error"}
  /redrive/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Send some dead letters back to where they died, or undeliverable messages on
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Redrive"}}}
      responses:
        "200": {$ref: "#/components/responses/Redriven"}
        default: {$ref: "#/components/responses/Error"}
  /replay/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    post:
      summary: Have a queue, channel or group get again what arrived since a time
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Replay"}}}
      responses:
        "200": {$ref: "#/components/responses/Replayed"}
        default: {$ref: "#/components/responses/Error"}
  /links:
    get:
      summary: List links
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Links"}
        default: {$ref: "#/components/responses/Error"}
  /links/{vhost}:
    parameters:
      - $ref: "#/components/parameters/vhost"
    get:
      summary: List the links of a vhost
      parameters:
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": {$ref: "#/components/responses/Links"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Add a link unless there is one like it, for policymakers
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/NewLink"}}}
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Error"}
  /links/{vhost}/{id}:
    parameters:
      - $ref: "#/components/parameters/vhost"
      - $ref: "#/components/parameters/id"
    get:
      summary: Describe a link
      responses:
        "200": {$ref: "#/components/responses/Link"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Remove a link, for policymakers
      responses:
        "200": {$ref: "#/components/responses/Unlinked"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    basic: {type: http, scheme: basic}
    bearer: {type: http, scheme: bearer, bearerFormat: JWT}
  parameters:
    vhost: {name: vhost, in: path, required: true, schema: {type: string}, description: Write / as %2F.}
    name: {name: name, in: path, required: true, schema: {type: string}}
    topic: {name: topic, in: path, required: true, schema: {type: string}}
    db: {name: db, in: query, schema: {type: integer, minimum: 0, maximum: 15, default: 0}}
    filter: {name: name, in: query, schema: {type: string}, description: Keep the names that contain this in any case.}
    use_regex: {name: use_regex, in: query, schema: {type: boolean}, description: Take name as a regular expression (PCRE).}
    sort: {name: sort, in: query, schema: {type: string}, description: A field such as backlog or published.rate.}
    sort_reverse: {name: sort_reverse, in: query, schema: {type: boolean}}
    columns: {name: columns, in: query, schema: {type: string}, description: The fields to keep. Commas separate them.}
    page: {name: page, in: query, schema: {type: integer, minimum: 1}, description: Answer with a page.}
    page_size: {name: page_size, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    id: {name: id, in: path, required: true, schema: {type: integer}}
  responses:
    Cluster:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Cluster"}}}
    Status:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}
    Space:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Space"}}}
    Queue:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Queue"}}}
    Keys:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Keys"}}}
    Topic:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Topic"}}}
    Group:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}
    List:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/List"}}}
    Published:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Published"}}}
    Purged:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Purged"}}}
    Error:
      description: A refusal, which has changed nothing
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Peeked:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Peeked"}}}
    Redriven:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Redriven"}}}
    Replayed:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Replayed"}}}
    Spread:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Spread"}}}
    Link:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Link"}}}
    Unlinked:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Unlinked"}}}
    Queues:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Queue"}}
              - $ref: "#/components/schemas/Page"
    Topics:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Topic"}}
              - $ref: "#/components/schemas/Page"
    Groups:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Group"}}
              - $ref: "#/components/schemas/Page"
    DelayedRows:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Delayed"}}
              - $ref: "#/components/schemas/Page"
    Lists:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/List"}}
              - $ref: "#/components/schemas/Page"
    Undeliverable:
      description: OK
      content: {application/json: {schema: {$ref: "#/components/schemas/Undeliverable"}}}
    DamageList:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Damage"}}
              - $ref: "#/components/schemas/Page"
    Undeliverables:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Undeliverable"}}
              - $ref: "#/components/schemas/Page"
    Links:
      description: All of them, or a page
      content:
        application/json:
          schema:
            oneOf:
              - {type: array, items: {$ref: "#/components/schemas/Link"}}
              - $ref: "#/components/schemas/Page"
  schemas:
    Cluster:
      type: object
      properties:
        node: {type: string}
        cluster_id: {type: string, nullable: true}
        leader: {type: string, nullable: true}
        term: {type: integer}
        format_level: {type: integer, nullable: true, description: The format in which the log is written. It is null on a node with no data.}
        members:
          type: array
          items:
            type: object
            properties:
              name: {type: string}
              address: {type: string}
              state: {type: string, enum: [leader, follower, starting, stopping, copying, empty, seed, unreachable, unknown]}
              voting: {type: boolean}
              log_address: {type: integer, description: Where its committed log ends.}
              log_checksum: {type: string, description: The same at the same address means the same log.}
              lag_bytes: {type: integer}
              version: {type: string, nullable: true, description: The release that it runs. This and the formats are null if it does not answer.}
              oldest_format: {type: integer, nullable: true}
              newest_format: {type: integer, nullable: true}
    Error:
      properties:
        error: {type: string}
        reason: {type: string}
    Page:
      properties:
        items: {type: array, items: {type: object}}
        item_count: {type: integer}
        filtered_count: {type: integer}
        total_count: {type: integer}
        page: {type: integer}
        page_size: {type: integer}
        page_count: {type: integer}
    Named:
      properties:
        vhost: {type: string}
        name: {type: string}
    Count:
      properties:
        total: {type: integer}
        rate: {type: number, description: Messages a second in the last whole sample of 5 s.}
    Flow:
      properties:
        published: {$ref: "#/components/schemas/Count"}
        delivered: {$ref: "#/components/schemas/Count"}
        redelivered: {$ref: "#/components/schemas/Count"}
        acknowledged: {$ref: "#/components/schemas/Count"}
    Backlog:
      properties:
        backlog: {type: integer, description: Ready and unacknowledged together. Of a group it is the lag.}
        ready: {type: integer}
        unacknowledged: {type: integer}
        delayed: {type: integer}
        oldest_age_ms: {type: integer, description: Of the oldest message in the backlog. It is 0 with none.}
        consumers: {type: integer}
    Settings:
      properties:
        arguments: {type: object}
        policy: {type: string, nullable: true}
        operator_policy: {type: string, nullable: true}
        policy_definition: {type: object, description: What the policy and the operator policy say together.}
    Rules:
      properties:
        rules: {type: object, description: The settings in force for keys and delayed retries under their policy keys. A topic's ordering and retries are for its channels.}
    Queue:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/Backlog"
        - $ref: "#/components/schemas/Flow"
        - $ref: "#/components/schemas/Settings"
        - $ref: "#/components/schemas/Rules"
      properties:
        type: {type: string, enum: [classic, quorum]}
        durable: {type: boolean}
        exclusive: {type: boolean}
        auto_delete: {type: boolean}
        paused: {type: boolean}
        bytes: {type: integer}
        duplicates: {type: integer, description: Messages that it has left out as duplicates since the broker started.}
        dead_letter_exchange: {type: string, nullable: true}
        ignored_arguments: {type: array, items: {type: string}, description: Those of its arguments that have no effect.}
    Key:
      properties:
        key: {type: string, nullable: true, description: Null stands for the messages that have none.}
        ready: {type: integer}
        unacknowledged: {type: integer}
        oldest_age_ms: {type: integer, description: Of its oldest ready message that was seen.}
    Keys:
      properties:
        estimated: {type: boolean, description: Whether the counts are from a sample because over 10000 messages are ready.}
        by_order: {type: array, items: {$ref: "#/components/schemas/Key"}, description: Up to ten keys of order-by with the largest first.}
        by_fairness: {type: array, items: {$ref: "#/components/schemas/Key"}, description: Likewise of fair-by.}
        oldest_blocked:
          nullable: true
          allOf:
            - $ref: "#/components/schemas/Key"
          properties:
            reason: {type: string, enum: [unacknowledged, retry, in_flight_limit]}
            holder_age_ms: {type: integer, description: How long ago the message that holds it up arrived.}
    Topic:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/Flow"
        - $ref: "#/components/schemas/Settings"
        - $ref: "#/components/schemas/Rules"
      properties:
        partitions: {type: integer}
        paused: {type: boolean}
        messages: {type: integer, description: How many it retains.}
        bytes: {type: integer}
        delayed: {type: integer}
        oldest_age_ms: {type: integer}
        retention_ms: {type: integer, nullable: true, description: The age at which messages may go. A stream has none unless it is given one.}
        duplicates: {type: integer, description: Messages that it has left out as duplicates since the broker started.}
        readers: {type: integer, description: Consumers that read it as an AMQP stream.}
        groups: {type: integer}
        max_lag: {type: integer}
        partition_details:
          type: array
          description: Left out of lists.
          items:
            properties:
              partition: {type: integer}
              first_offset: {type: integer}
              end_offset: {type: integer}
              messages: {type: integer}
              bytes: {type: integer}
    NewTopic:
      properties:
        partitions: {type: integer, minimum: 1, maximum: 1024, default: 1}
        max_age_ms: {type: integer, minimum: 1000, description: Older messages go even if they are unfinished. Without it age removes nothing.}
        max_bytes: {type: integer, minimum: 0}
        arguments: {type: object, description: Those for keys and delayed retries such as x-order-by and x-dedup-window.}
    ConsumeMode:
      required: [mode]
      properties:
        mode: {type: string, enum: [pull, pop]}
        shared_count: {type: integer, default: 0, description: Of how many other members each also pops the partitions. With 0 or less each pops all.}
    Group:
      allOf:
        - $ref: "#/components/schemas/Named"
        - $ref: "#/components/schemas/Backlog"
        - $ref: "#/components/schemas/Flow"
        - $ref: "#/components/schemas/Rules"
      properties:
        topic: {type: string}
        kind: {type: string, enum: [channel, group]}
        mode: {type: string, nullable: true, enum: [pull, pop, null], description: How a group last read the topic. Under pop its unacknowledged messages are the invisible ones.}
        assigned_mode: {type: string, nullable: true, enum: [pull, pop, null], description: What its members are told if they leave that to the broker.}
        paused: {type: boolean}
        lost: {type: integer, description: Messages that a limit on the topic or a purge of it removed unfinished.}
        away_ms: {type: integer, description: How long it has been without consumers.}
        abandoned: {type: boolean, description: Whether it has unfinished messages and has been away for a day or more.}
        warning: {type: string, nullable: true, description: Set while its members subscribe differently.}
        partition_details:
          type: array
          items:
            properties:
              partition: {type: integer}
              offset: {type: integer, description: Of the oldest unfinished message.}
              end_offset: {type: integer}
              lag: {type: integer}
    Delayed:
      description: Its name is an address, such as exchange:NAME, to peek at or purge.
      allOf:
        - $ref: "#/components/schemas/Named"
      properties:
        messages: {type: integer}
        bytes: {type: integer, description: The size of their bodies.}
    List:
      allOf:
        - $ref: "#/components/schemas/Named"
      properties:
        db: {type: integer}
        length: {type: integer}
        waiting: {type: integer, description: Clients that are blocked on it.}
        expires_at_ms: {type: integer, nullable: true}
    Undeliverable:
      allOf:
        - $ref: "#/components/schemas/Named"
      description: >-
        Its name is the reason: dead_letter_no_route, dead_letter_target_full, dead_letter_cycle, delayed_no_route,
        delayed_target_full, link_no_route, delivery_limit or unresolved_transaction.
      properties:
        explanation: {type: string}
        messages: {type: integer}
        bytes: {type: integer, description: Envelopes included.}
        oldest_age_ms: {type: integer}
        expires_in_ms: {type: integer, description: How long the oldest has left.}
    Damage:
      properties:
        id: {type: string}
        kind: {type: string, enum: [message, value, chunk, index_page, page]}
        vhost: {type: string, nullable: true, description: "Null for a page of delays, and while the owner is being looked for."}
        name: {type: string, description: "Its first owner, in words."}
        other_owners: {type: integer}
        messages: {type: integer, description: How many that owner would lose.}
        cause: {type: string, description: Names the file and the address.}
        problem: {type: string, description: The line that health checks give for it.}
        losses:
          type: array
          description: For the kind page, what each owner would lose.
          items:
            properties:
              vhost: {type: string, nullable: true}
              what: {type: string, description: In words.}
              count: {type: integer}
              names: {type: array, items: {type: string}, description: "Of the keys, fields, members or groups, as far as they are known."}
    Outgoing:
      required: [payload]
      properties:
        payload: {type: string}
        payload_encoding: {type: string, enum: [string, base64], default: string}
        routing_key: {type: string, description: For an exchange or a topic.}
        properties: {type: object, description: By AMQP's names. Headers go in headers. A list takes none.}
        end: {type: string, enum: [right, left], default: right, description: For a list.}
    Published:
      properties:
        routed: {type: boolean, description: False if no binding matched and the message is gone.}
    Purged:
      properties:
        purged: {type: integer}
    Address:
      type: string
      description: >-
        exchange:NAME, queue:NAME, topic:NAME, channel:TOPIC/NAME, group:TOPIC/NAME, list:NAME or, in another database
        than 0, list@3:NAME. Peek and redrive also take undeliverable and undeliverable:REASON.
    Selection:
      description: A message must meet every condition that is given.
      required: [address]
      properties:
        address: {$ref: "#/components/schemas/Address"}
        text: {type: string, description: To be found in the first MiB of the body.}
        key: {type: string, description: A routing key or tag or message id or RocketMQ key.}
        headers: {type: object, description: Each must be there. Unless it is empty it must have this value.}
        ids: {type: array, items: {type: string}, description: As a peek gave them.}
        position: {type: string, description: The next of the page before.}
    Progress:
      description: A request does a bounded amount of work, so a page that is not the last may have nothing.
      properties:
        next: {type: string, description: The position to go on from. At the end it is where new messages will come.}
        at_end: {type: boolean}
        looked: {type: integer}
    Peek:
      allOf:
        - $ref: "#/components/schemas/Selection"
      properties:
        delayed: {type: boolean, description: Show the delayed messages and retries that wait for the address. Not with at_end or since.}
        at_end: {type: boolean, description: Begin after the newest message.}
        since: {type: integer, description: Begin at this time in milliseconds since 1970.}
        skip: {type: integer, description: Begin so many messages further on.}
        limit: {type: integer, minimum: 1, maximum: 1000, default: 20}
        max_body: {type: integer, minimum: 0, maximum: 16777216, default: 65536, description: Bytes to give of each.}
    Peeked:
      allOf:
        - $ref: "#/components/schemas/Progress"
      properties:
        messages:
          type: array
          items:
            properties:
              id: {type: string}
              time_ms: {type: integer, nullable: true, description: When it arrived. A list's items have no time.}
              due_ms: {type: integer, nullable: true, description: When a delayed message is due.}
              partition: {type: integer, nullable: true}
              offset: {type: integer, nullable: true}
              held: {type: boolean, description: Whether a consumer has it.}
              redelivered: {type: boolean}
              exchange: {type: string}
              routing_key: {type: string}
              properties: {type: object, description: As an AMQP consumer would get them. Deaths are in x-death.}
              payload_bytes: {type: integer, description: The size of the whole body.}
              payload_encoding: {type: string, enum: [string, base64]}
              payload: {type: string}
              undeliverable:
                type: object
                nullable: true
                description: In the undeliverable store, it has reason, explanation, and the addresses source and target.
    Redrive:
      allOf:
        - $ref: "#/components/schemas/Selection"
      properties:
        to: {type: string, description: A queue for a queue's or undeliverable messages to go to instead.}
        limit: {type: integer, minimum: 1}
    Redriven:
      allOf:
        - $ref: "#/components/schemas/Progress"
      properties:
        moved: {type: integer}
        skipped: {type: object, additionalProperties: {type: integer}, description: How many stayed for each reason.}
    Replay:
      required: [address, since]
      properties:
        address: {$ref: "#/components/schemas/Address"}
        since: {type: integer, description: Milliseconds since 1970.}
    Replayed:
      properties:
        replayed: {type: integer}
    Spreading:
      required: [group, partitions]
      properties:
        group: {type: string}
        partitions: {type: integer, maximum: 1024}
        order_by:
          type: string
          description: >-
            The user property or header whose values must each stay in order, or KEYS, TAGS or routing_key. Without it
            or unordered, every message must have RocketMQ's sharding key.
        unordered: {type: boolean, default: false, description: Deal the messages in turn and keep no order.}
    Spread:
      properties:
        spread: {type: integer}
    NewLink:
      required: [source, destination]
      properties:
        source: {$ref: "#/components/schemas/Address"}
        destination: {$ref: "#/components/schemas/Address"}
        key: {type: string, description: From an exchange the binding key. Otherwise a new routing key.}
        old_end: {type: string, enum: [left, right], default: left, description: Where a list has its oldest item. Jobs always have theirs at the right.}
        as:
          type: string
          nullable: true
          example: "bullmq:welcome"
          description: >-
            What a message becomes in the destination, a list: a job, by bullmq:NAME, sidekiq:CLASS or celery:TASK, or its
            bare body, by item. Without it the body is pushed too, but a list that is named as BullMQ's or RQ's are is refused.
            Such a list as the source needs item, with any destination.
    Link:
      allOf:
        - $ref: "#/components/schemas/NewLink"
      properties:
        id: {type: integer}
        vhost: {type: string}
        waiting: {type: integer}
        carried: {$ref: "#/components/schemas/Count"}
        unrouted: {type: integer, description: Messages that its destination had no binding for. They went to the undeliverable store.}
        problem: {type: string, nullable: true, description: Why it is stalled.}
    Unlinked:
      properties:
        dropped: {type: integer, description: Copies that it had not carried.}
    Space:
      properties:
        used_bytes: {type: integer}
        free_bytes: {type: integer}
        needed_bytes: {type: integer, description: Publishers are blocked while less is free.}
        reserve_bytes: {type: integer, description: So much is kept for consuming and deleting.}
        in_reserve: {type: boolean}
        held_by_backup: {type: boolean, description: Whether reclamation waits for a backup.}
        staged_bytes: {type: integer, description: Large bodies on their way and the messages of open transactions.}
        files:
          description: What the used bytes are.
          properties:
            live: {type: integer, description: Alive when reclamation last looked.}
            garbage: {type: integer, description: Dead in files that have not been deleted or rewritten yet.}
            recent: {type: integer, description: The log that reclamation has yet to look at.}
            index: {type: integer}
            pages: {type: integer, description: The files of Redis's keys.}
            checkpoints: {type: integer}
            spares: {type: integer}
            cluster: {type: integer}
            other: {type: integer}
        kinds:
          description: The bytes of all holders of each kind. A shared body counts for each holder.
          properties:
            queue: {type: integer}
            topic: {type: integer}
            channel: {type: integer}
            delayed: {type: integer}
            dead_letters: {type: integer}
            undeliverable: {type: integer}
            list: {type: integer}
            keys: {type: integer}
        largest:
          type: array
          items:
            properties:
              vhost: {type: string}
              name: {type: string}
              kind: {type: string}
              count: {type: integer}
              bytes: {type: integer}
    Status:
      properties:
        version: {type: string}
        uptime_ms: {type: integer}
        healthy: {type: boolean}
        problems: {type: array, items: {type: string}}
        damage: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/Damage"}}
        listeners: {type: object, additionalProperties: {type: string}}
        disk:
          properties:
            used_bytes: {type: integer}
            free_bytes: {type: integer}
            needed_bytes: {type: integer, description: Publishers are blocked while less is free.}
            alarm: {type: boolean}
            syncs: {type: integer}
            mean_sync_ms: {type: number}
        memory:
          properties:
            heap_used_bytes: {type: integer}
            heap_max_bytes: {type: integer}
            direct_bytes: {type: integer}
            redis_bytes: {type: integer}
            budget:
              description: The memory for all that clients create.
              properties:
                used_bytes: {type: integer}
                limit_bytes: {type: integer, description: Creating more is refused with 507 at this use.}
                largest: {type: string, description: The kind that takes the most.}
                refusals: {type: integer, description: Since the start.}
                by_kind:
                  properties:
                    queues: {type: integer}
                    exchanges: {type: integer}
                    bindings: {type: integer}
                    topics: {type: integer}
                    channels: {type: integer}
                    groups: {type: integer}
                    links: {type: integer}
                    policies: {type: integer}
                    users: {type: integer}
                    vhosts: {type: integer}
                    keys: {type: integer}
                    clients: {type: integer}
                    timers: {type: integer}
        protocols:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Flow"
            properties:
              name: {type: string}
              connections: {type: integer}
        counts: {type: object, additionalProperties: {type: integer}}
        messages:
          description: Summed over queues, channels, groups, Redis lists, the groups of Redis streams, and job libraries' sorted sets.
          properties:
            ready: {type: integer}
            unacknowledged: {type: integer}
            ready_in_lists: {type: integer, description: The part of ready that is items of lists}
            ready_in_redis_streams: {type: integer, description: The part of ready that is entries of Redis streams}
            ready_in_sorted_sets: {type: integer, description: The part of ready that is prioritized jobs}
            scheduled: {type: integer, description: Jobs in sorted sets that wait for a time or for other jobs}
        largest_redis_backlogs:
          type: array
          maxItems: 5
          items:
            properties:
              vhost: {type: string}
              db: {type: integer}
              type: {type: string, enum: [list, stream, zset]}
              name: {type: string}
              ready: {type: integer}
              scheduled: {type: integer}
              unacknowledged: {type: integer}
        abandoned_groups:
          type: array
          maxItems: 20
          description: The abandoned channels and groups that hold most.
          items: {$ref: "#/components/schemas/Group"}
        undeliverable: {type: array, maxItems: 20, items: {$ref: "#/components/schemas/Undeliverable"}}
        waiting_dead_letters:
          type: array
          maxItems: 20
          description: Queues whose dead letters wait under the strategy at-least-once.
          items:
            properties:
              vhost: {type: string}
              queue: {type: string}
              deleted: {type: boolean}
              messages: {type: integer}
              obstacle: {type: string}
        largest_backlogs:
          type: array
          maxItems: 5
          items:
            allOf:
              - $ref: "#/components/schemas/Backlog"
              - $ref: "#/components/schemas/Flow"
            properties:
              vhost: {type: string}
              address: {type: string, example: "channel:orders/billing"}
    Session:
      type: object
      properties:
        name: {type: string}
        tags: {type: array, items: {type: string}}
        serves_anonymous: {type: boolean, description: Whether a client where this one is may come without credentials}
        vhosts: {type: array, items: {type: object}, description: Each has a name and the patterns configure and write and read}
    History:
      type: object
      properties:
        start_ms: {type: integer}
        step_ms: {type: integer}
        columns:
          type: object
          description: A figure for each step, or null. Those ending in published, delivered or acknowledged are rates.
          additionalProperties: {type: array, items: {type: number, nullable: true}}
    Reading:
      type: object
      properties:
        vhost: {type: string}
        kind: {type: string}
        within: {type: string, description: The topic of a channel or group or the database of a list}
        name: {type: string}
        title: {type: string, nullable: true, description: The two ends of a link}
        backlog: {type: integer}
        unacknowledged: {type: integer}
        oldest_age_ms: {type: integer}
        consumers: {type: integer}
        in_rate: {type: number}
        out_rate: {type: number}
        paused: {type: boolean}
        abandoned_ms: {type: integer, description: How long an abandoned channel or group has been away. Otherwise 0.}
        warning: {type: string, nullable: true}
        reason: {type: string, nullable: true, enum: [warning, stuck, growing, abandoned, no_consumers, undeliverable, dead_letters_wait, dead_letters, paused, behind, null]}
    Attention:
      type: object
      properties:
        counts: {type: object, additionalProperties: {type: integer}, description: How many there are of each reason}
        items:
          type: array
          description: At most 20 of each reason
          items:
            allOf:
              - $ref: "#/components/schemas/Reading"
              - properties:
                  growth_rate: {type: number}
                  finish_rate: {type: number}
                  drain_ms: {type: integer, nullable: true, description: Unless it is shrinking this holds only if publishing stops}
    FlowMap:
      type: object
      properties:
        left_out: {type: integer}
        nodes:
          type: array
          items:
            allOf:
              - $ref: "#/components/schemas/Reading"
              - properties:
                  id: {type: string, description: "KIND:NAME, or KIND:WITHIN/NAME"}
                  hidden: {type: integer, description: How many things that it leads to were left out}
        edges:
          type: array
          items:
            type: object
            properties:
              from: {type: string}
              to: {type: string}
              via: {type: string, enum: [binding, alternate, dead_letter, subscription, link]}
              labels: {type: array, items: {type: string}}
              link: {type: object, description: A Reading of the link. Only a link's edge has it.}
    Trace:
      type: object
      properties:
        hop_count: {type: integer}
        hops:
          type: array
          description: The first 1,000 steps. Each has the vhost, kind and name of what it reaches.
          items:
            type: object
            properties:
              from: {type: string}
              to: {type: string}
              binding_key: {type: string, nullable: true, description: Null for a step to an alternate exchange}
