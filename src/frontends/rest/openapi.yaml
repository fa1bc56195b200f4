openapi: 3.1.0
info:
  title: Foxtail REST API
  version: v1
  description: |
    Apache Kyuubi's REST API, as Foxtail serves it. Any gateway of a cluster answers any request.

    In a request, unknown fields are ignored; a null field or an empty parameter counts as absent;
    an empty body is an empty object; a choice may be in any case; and text may not hold NUL.
    Times are in milliseconds since 1970, and 0 means not yet.

    A handle or a batch that is another user's gets the same 404 as an unknown one. A batch is also
    a session with one operation, and all three have its id.
servers: [{url: /api/v1}]
security: [{}, {name: []}, {token: []}, {kerberos: []}]

paths:
  /ping:
    get:
      operationId: ping
      summary: Whether the gateway answers
      responses:
        '200': {description: pong, content: {text/plain: {schema: {type: string, const: pong}}}}
        default: &error {$ref: '#/components/responses/Error'}
    head:
      operationId: pingWithoutBody
      summary: The same, for a load balancer
      responses: {'200': &done {$ref: '#/components/responses/Done'}, default: *done}
  /version:
    get:
      operationId: getVersion
      summary: Foxtail's version
      responses: {'200': {$ref: '#/components/responses/VersionInfo'}, default: *error}
  /openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This document
      responses: {'200': {description: YAML, content: {application/yaml: {}}}, default: *error}
  /webui/config:
    get:
      operationId: getWebUiConfig
      summary: What Kyuubi's web pages ask at their start
      responses: {'200': {$ref: '#/components/responses/WebUiConfig'}, default: *error}

  # ---- Sessions

  /sessions:
    get:
      operationId: listSessions
      summary: The caller's sessions, of any protocol, and the caller's batches that a gateway holds
      responses: &sessions {'200': {$ref: '#/components/responses/Sessions'}, default: *error}
    post:
      operationId: openSession
      summary: Opens a session, and waits for its engine
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                configs:
                  $ref: '#/components/schemas/GivenSettings'
                  description: Settings, variables as hivevar:NAME, use:catalog and use:database.
      responses: {'200': {$ref: '#/components/responses/SessionHandle'}, default: *error}
  /sessions/count:
    get:
      operationId: countSessions
      summary: The sessions of all users on all gateways, with the batches that those hold
      responses: {'200': {$ref: '#/components/responses/SessionOpenCount'}, default: *error}
  /sessions/execPool/statistic:
    get:
      operationId: getExecPoolStatistic
      summary: This gateway's limit on operations, and how many are running
      responses: {'200': {$ref: '#/components/responses/ExecPoolStatistic'}, default: *error}
  /sessions/{sessionHandle}:
    parameters: [&session {$ref: '#/components/parameters/sessionHandle'}]
    get:
      operationId: getSession
      summary: Describes a session
      responses: {'200': {$ref: '#/components/responses/SessionEvent'}, default: *error}
    delete:
      operationId: closeSession
      summary: Closes a session with its operations, or cancels a batch
      responses: &empty {'200': *done, default: *error}
  /sessions/{sessionHandle}/info/{infoType}:
    parameters:
      - *session
      - name: infoType
        in: path
        required: true
        description: A number of HiveServer2's TGetInfoType.
        schema: {type: integer, enum: [13, 14, 17, 18, 29, 30, 32, 35, 47, 10006]}
    get:
      operationId: getInfo
      summary: A fact about the server, such as its name (17) or its version (18)
      responses: {'200': {$ref: '#/components/responses/InfoDetail'}, default: *error}
  /sessions/{sessionHandle}/operations:
    parameters: [*session]
    get:
      operationId: listOperations
      summary: A session's open operations, oldest first
      responses: &operations {'200': {$ref: '#/components/responses/Operations'}, default: *error}
  /sessions/{sessionHandle}/operations/statement:
    parameters: [*session]
    post:
      operationId: executeStatement
      summary: Runs a statement
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [statement]
              properties:
                statement: {type: string, minLength: 1, examples: [SELECT 1]}
                runAsync:
                  type: [boolean, 'null']
                  description: Unless true, the answer waits for the result or the failure.
                queryTimeout:
                  type: [integer, 'null']
                  minimum: 0
                  maximum: 2147483647
                  description: In seconds. 0 leaves it to foxtail.operation.query.timeout.
                confOverlay: {$ref: '#/components/schemas/GivenSettings'}
      responses: &started {'200': {$ref: '#/components/responses/OperationHandle'}, default: *error}
  /sessions/{sessionHandle}/operations/typeInfo:
    parameters: [*session]
    post: {operationId: getTypeInfo, summary: Lists the types of values, responses: *started}
  /sessions/{sessionHandle}/operations/catalogs:
    parameters: [*session]
    post: {operationId: getCatalogs, summary: Lists catalogs, responses: *started}
  /sessions/{sessionHandle}/operations/tableTypes:
    parameters: [*session]
    post: {operationId: getTableTypes, summary: Lists the types of tables, responses: *started}
  /sessions/{sessionHandle}/operations/schemas:
    parameters: [*session]
    post:
      operationId: getSchemas
      summary: Lists databases. Here and below, a name other than a catalog's is a JDBC pattern
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {catalogName: &text {type: [string, 'null']}, schemaName: *text}
      responses: *started
  /sessions/{sessionHandle}/operations/tables:
    parameters: [*session]
    post:
      operationId: getTables
      summary: Lists tables and views
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                catalogName: *text
                schemaName: *text
                tableName: *text
                tableTypes: {$ref: '#/components/schemas/GivenList'}
      responses: *started
  /sessions/{sessionHandle}/operations/columns:
    parameters: [*session]
    post:
      operationId: getColumns
      summary: Lists columns
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                {catalogName: *text, schemaName: *text, tableName: *text, columnName: *text}
      responses: *started
  /sessions/{sessionHandle}/operations/functions:
    parameters: [*session]
    post:
      operationId: getFunctions
      summary: Lists functions, by functionName alone
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {catalogName: *text, schemaName: *text, functionName: *text}
      responses: *started
  /sessions/{sessionHandle}/operations/primaryKeys:
    parameters: [*session]
    post:
      operationId: getPrimaryKeys
      summary: Lists primary keys, of which no engine reports any
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties: {catalogName: *text, schemaName: *text, tableName: *text}
      responses: *started
  /sessions/{sessionHandle}/operations/crossReference:
    parameters: [*session]
    post:
      operationId: getCrossReference
      summary: Lists foreign keys, of which no engine reports any
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                {primaryCatalog: *text, primarySchema: *text, primaryTable: *text,
                 foreignCatalog: *text, foreignSchema: *text, foreignTable: *text}
      responses: *started

  # ---- Operations

  /operations/{operationHandle}:
    parameters: [&operation {$ref: '#/components/parameters/operationHandle'}]
    put:
      operationId: applyAction
      summary: Cancels or closes an operation. Either cancels a batch
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [action]
              properties: {action: {type: string, enum: [cancel, close]}}
      responses: *empty
  /operations/{operationHandle}/event:
    parameters: [*operation]
    get:
      operationId: getOperation
      summary: Describes an operation
      responses: {'200': {$ref: '#/components/responses/OperationEvent'}, default: *error}
  /operations/{operationHandle}/resultsetmetadata:
    parameters: [*operation]
    get:
      operationId: getResultSetMetadata
      summary: The result's columns, once they are known
      responses: {'200': {$ref: '#/components/responses/ResultSetMetaData'}, default: *error}
  /operations/{operationHandle}/rowset:
    parameters: &fetch
      - *operation
      - name: maxrows
        in: query
        description: No more than foxtail.server.limit.client.fetch.max.rows are given.
        schema: {type: integer, format: int64, minimum: 1, default: 100}
      - name: fetchorientation
        in: query
        schema: {type: string, enum: [FETCH_NEXT, FETCH_PRIOR, FETCH_FIRST], default: FETCH_NEXT}
    get:
      operationId: getRowSet
      summary: Waits for a page of rows. Only an empty page means the end
      responses: {'200': {$ref: '#/components/responses/ResultRowSet'}, default: *error}
  /operations/{operationHandle}/log:
    parameters: *fetch
    get:
      operationId: getOperationLog
      summary: A page of the log so far. A batch's has no FETCH_PRIOR
      responses: &log {'200': {$ref: '#/components/responses/OperationLog'}, default: *error}

  # ---- Batches

  /batches:
    get:
      operationId: listBatches
      summary: The caller's batches, or everyone's for an administrator, in order of arrival
      parameters:
        - &batchType {name: batchType, in: query, schema: {$ref: '#/components/schemas/BatchType'}}
        - &batchState
          {name: batchState, in: query, schema: {$ref: '#/components/schemas/BatchState'}}
        - &batchUser {name: batchUser, in: query, schema: &string {type: string}}
        - {name: batchName, in: query, schema: *string}
        - name: createTime
          in: query
          description: Only those created then or later.
          schema: &count {type: integer, format: int64, minimum: 0}
        - {name: endTime, in: query, description: Only those that had ended then., schema: *count}
        - {name: from, in: query, description: How many to skip., schema: *count}
        - name: size
          in: query
          description: No more than 10,000 are given.
          schema: {type: integer, format: int64, minimum: 0, default: 100}
        - {name: desc, in: query, description: Newest first., schema: &flag {type: boolean}}
      responses: {'200': {$ref: '#/components/responses/Batches'}, default: *error}
    post:
      operationId: submitBatch
      summary: Commits a batch to the queue
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: '#/components/schemas/BatchRequest'}}
          multipart/form-data:
            schema:
              type: object
              description: Each file of extraResourcesMap is a further part, named as the file is.
              required: [batchRequest]
              properties:
                batchRequest: {$ref: '#/components/schemas/BatchRequest'}
                resourceFile:
                  type: string
                  format: binary
                  description: Takes the place of resource, under its filename.
            encoding: {batchRequest: {contentType: application/json}}
      responses: &batch {'200': {$ref: '#/components/responses/Batch'}, default: *error}
  /batches/reassign:
    post:
      operationId: reassignBatches
      summary: Takes over a stopped gateway's batches at once. For administrators
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [kyuubiInstance]
              properties: {kyuubiInstance: {type: string, minLength: 1}}
      responses: {'200': {$ref: '#/components/responses/ReassignBatchResponse'}, default: *error}
  /batches/{batchId}:
    parameters: [&batchId {$ref: '#/components/parameters/batchId'}]
    get: {operationId: getBatch, summary: Describes a batch, responses: *batch}
    delete:
      operationId: cancelBatch
      summary: Cancels a batch, and waits up to 15 seconds for its end. Its record stays
      responses: {'200': {$ref: '#/components/responses/CloseBatchResponse'}, default: *error}
  /batches/{batchId}/localLog:
    parameters: [*batchId]
    get:
      operationId: getBatchLog
      summary: Lines of a batch's log
      parameters:
        - name: from
          in: query
          description: The first line, counted from 0. If negative, where the last such read ended.
          schema: {type: integer, format: int64, minimum: -2147483648, default: -1}
        - name: size
          in: query
          description: Unless it is positive, as many as are given at once, which is 10,000 or 4 MB.
          schema: {type: integer, format: int64, minimum: -2147483648, default: 100}
      responses: *log

  # ---- Administration

  /admin/sessions:
    get:
      operationId: adminListSessions
      summary: Everyone's sessions. For administrators
      parameters:
        - &users {name: users, in: query, description: Names between commas., schema: *string}
        - &sessionType
          {name: sessionType, in: query, schema: {$ref: '#/components/schemas/SessionType'}}
      responses: *sessions
  /admin/sessions/{sessionHandle}:
    parameters: [*session]
    delete:
      operationId: adminCloseSession
      summary: Closes anyone's session. For administrators
      responses: *empty
  /admin/operations:
    get:
      operationId: adminListOperations
      summary: Everyone's operations. For administrators
      parameters: [*users, *sessionType, {name: sessionHandle, in: query, schema: *string}]
      responses: *operations
  /admin/operations/{operationHandle}:
    parameters: [*operation]
    delete:
      operationId: adminCloseOperation
      summary: Closes anyone's operation. For administrators
      responses: *empty
  /admin/engine:
    parameters:
      - {name: type, in: query, description: As foxtail.engine.type., schema: *string}
      - {name: sharelevel, in: query, description: As foxtail.engine.share.level., schema: *string}
      - {name: subdomain, in: query, schema: *string}
      - name: proxyUser
        in: query
        description: Whose engines. Only an administrator may name another user.
        schema: *string
      - {name: hive.server2.proxy.user, in: query, description: The same., schema: *string}
    get:
      operationId: listEngines
      summary: The engines that the caller would use, or all for an administrator
      responses: {'200': {$ref: '#/components/responses/Engines'}, default: *error}
    delete:
      operationId: deleteEngines
      summary: Retires a user's engines, which take no new session and stop after their last
      description: >-
        The type and the share level default to the user's. A level that several users share is for
        administrators.
      parameters: [{name: kill, in: query, description: Stop them at once., schema: *flag}]
      responses: {'200': {$ref: '#/components/responses/DeletedEngines'}, default: *error}
  /admin/server:
    get:
      operationId: listServers
      summary: The live gateways. For administrators
      responses: {'200': {$ref: '#/components/responses/Servers'}, default: *error}
  /admin/batch/count:
    get:
      operationId: countBatches
      summary: Counts the batches of one type, by default SPARK. For administrators
      parameters: [*batchType, *batchState, *batchUser]
      responses: {'200': {$ref: '#/components/responses/Count'}, default: *error}
  /admin/refresh/{config}:
    post:
      operationId: refresh
      summary: Has every gateway read a part of its settings again. For administrators
      parameters:
        - name: config
          in: path
          required: true
          description: The last two do nothing, since no gateway keeps a copy of them.
          schema:
            type: string
            enum: [user_defaults_conf, unlimited_users, deny_users, deny_ips, hadoop_conf,
                   kubernetes_conf]
      responses: {'200': {$ref: '#/components/responses/Message'}, default: *error}

  # ---- The table store of the gateway that is asked

  /tables:
    get:
      operationId: listStoreTables
      summary: The tables that the caller may read
      responses: {'200': {$ref: '#/components/responses/Tables'}, default: *error}
  /tables/{table}:
    delete:
      operationId: dropStoreTable
      summary: Drops one of the caller's tables
      parameters: [{name: table, in: path, required: true, schema: {type: string, minLength: 1}}]
      responses:
        '200': {description: An empty object, content: {application/json: {schema: {type: object}}}}
        default: *error

components:
  securitySchemes:
    name:
      type: http
      scheme: basic
      description: On a gateway without authentication it only names the caller, who is otherwise anonymous.
    token: {type: http, scheme: bearer, bearerFormat: JWT}
    kerberos: {type: http, scheme: negotiate}

  parameters:
    sessionHandle:
      {name: sessionHandle, in: path, required: true, schema: &uuid {type: string, format: uuid}}
    operationHandle: {name: operationHandle, in: path, required: true, schema: *uuid}
    batchId: {name: batchId, in: path, required: true, schema: *uuid}

  schemas:
    GivenSettings:
      type: [object, 'null']
      additionalProperties: {type: [string, number, boolean, 'null']}
    GivenList: {type: [array, 'null'], items: {type: [string, number, boolean]}}
    SessionType: {type: string, enum: [INTERACTIVE, BATCH]}
    OperationState:
      type: string
      enum: [INITIALIZED_STATE, PENDING_STATE, RUNNING_STATE, FINISHED_STATE, ERROR_STATE,
             CANCELED_STATE, TIMEDOUT_STATE, CLOSED_STATE]
    BatchType: {type: string, enum: [SPARK, PYSPARK, SQL, SCALA]}
    BatchState: {type: string, enum: [INITIALIZED, PENDING, RUNNING, FINISHED, ERROR, CANCELED]}

    BatchRequest:
      type: object
      required: [batchType]
      properties:
        batchType: {$ref: '#/components/schemas/BatchType'}
        resource:
          type: [string, 'null']
          description: >-
            Required unless it is uploaded. A remote URL, or a file within
            foxtail.session.local.dir.allow.list.
        className: {type: [string, 'null'], maxLength: 1000, description: Required for SPARK.}
        name: {type: [string, 'null'], maxLength: 1000}
        conf:
          $ref: '#/components/schemas/GivenSettings'
          description: A kyuubi.batch.id, which is a UUID, makes it safe to submit again.
        args: {$ref: '#/components/schemas/GivenList', description: 'For SQL, each is NAME=VALUE.'}
        extraResourcesMap:
          $ref: '#/components/schemas/GivenSettings'
          description: From a key such as spark.files to a comma list of uploaded files.

    Batch:
      type: object
      required: [id, user, batchType, name, appStartTime, appId, appUrl, appState, appDiagnostic,
                 kyuubiInstance, state, createTime, endTime, batchInfo]
      properties:
        id: *uuid
        user: *string
        batchType: {$ref: '#/components/schemas/BatchType'}
        name: *text
        appStartTime: *count
        appId: *text
        appUrl: *text
        appState:
          type: [string, 'null']
          enum: [PENDING, RUNNING, FINISHED, KILLED, FAILED, NOT_FOUND, UNKNOWN, null]
        appDiagnostic: *text
        kyuubiInstance: &instance {type: string, description: HOST:PORT of a gateway's REST API.}
        state: {$ref: '#/components/schemas/BatchState'}
        createTime: *count
        endTime: *count
        batchInfo:
          type: object
          additionalProperties: *string
          description: Has kyuubi.batch.duplicated if the id had been submitted before.

    SessionData:
      type: object
      required: [identifier, remoteId, user, ipAddr, conf, createTime, duration, idleTime,
                 exception, sessionType, kyuubiInstance, engineId, engineName, engineUrl,
                 sessionName, totalOperations]
      properties:
        identifier: *uuid
        remoteId: *string
        user: *string
        ipAddr: *string
        conf: &conf
          type: object
          additionalProperties: *string
          description: What the client has set, with secrets redacted. Empty for a batch.
        createTime: *count
        duration: *count
        idleTime: *count
        exception: *string
        sessionType: {$ref: '#/components/schemas/SessionType'}
        kyuubiInstance: *instance
        engineId: *string
        engineName: *string
        engineUrl: *string
        sessionName: *string
        totalOperations: *count

    SessionEvent:
      type: object
      required: [sessionId, clientVersion, sessionType, sessionName, remoteSessionId, engineId,
                 engineName, engineUrl, user, clientIp, serverIp, conf, eventTime, openedTime,
                 startTime, endTime, totalOperations, exception]
      properties:
        sessionId: *uuid
        clientVersion: {type: integer}
        sessionType: {$ref: '#/components/schemas/SessionType'}
        sessionName: *string
        remoteSessionId: *string
        engineId: *string
        engineName: *string
        engineUrl: *string
        user: *string
        clientIp: *string
        serverIp: *instance
        conf: *conf
        eventTime: *count
        openedTime: *count
        startTime: *count
        endTime: {type: integer, format: int64, description: -1 until a batch has ended.}
        totalOperations: *count
        exception: &throwable
          {type: [object, 'null'], required: [message], properties: {message: *string}}

    OperationData:
      type: object
      required: [identifier, remoteId, statement, state, createTime, startTime, completeTime,
                 exception, sessionId, sessionUser, sessionType, kyuubiInstance, metrics, progress]
      properties:
        identifier: *uuid
        remoteId: *string
        statement: *string
        state: {$ref: '#/components/schemas/OperationState'}
        createTime: *count
        startTime: *count
        completeTime: *count
        exception: *string
        sessionId: *uuid
        sessionUser: *string
        sessionType: {$ref: '#/components/schemas/SessionType'}
        kyuubiInstance: *instance
        metrics: &map {type: object, additionalProperties: *string}
        progress: {$ref: '#/components/schemas/OperationProgress'}

    OperationEvent:
      type: object
      required: [statementId, remoteId, statement, shouldRunAsync, state, eventTime, createTime,
                 startTime, completeTime, exception, sessionId, sessionUser, sessionType,
                 kyuubiInstance, metrics, progress]
      properties:
        statementId: *uuid
        remoteId: *string
        statement: *string
        shouldRunAsync: {type: boolean, const: true}
        state: {$ref: '#/components/schemas/OperationState'}
        eventTime: *count
        createTime: *count
        startTime: *count
        completeTime: *count
        exception: *throwable
        sessionId: *uuid
        sessionUser: *string
        sessionType: {$ref: '#/components/schemas/SessionType'}
        kyuubiInstance: *instance
        metrics: *map
        progress: {$ref: '#/components/schemas/OperationProgress'}

    OperationProgress:
      type: [object, 'null']
      required: [headerNames, rows, progressedPercentage, status, footerSummary, startTime]
      properties:
        headerNames: &strings {type: array, items: *string}
        rows: {type: array, items: *strings}
        progressedPercentage: {type: number, minimum: 0, maximum: 1}
        status: *string
        footerSummary: *string
        startTime: *count

    ColumnDesc:
      type: object
      required: [columnName, dataType, columnIndex, precision, scale, comment]
      properties:
        columnName: *string
        dataType: {type: string, pattern: _TYPE$, examples: [INT_TYPE]}
        columnIndex: {type: integer, minimum: 0}
        precision: {type: integer, description: 0 unless it is a decimal.}
        scale: {type: integer}
        comment: *string

    Field:
      type: object
      required: [dataType, value]
      properties:
        dataType:
          type: string
          enum: [BOOL_VAL, BYTE_VAL, I16_VAL, I32_VAL, I64_VAL, DOUBLE_VAL, BINARY_VAL, STRING_VAL]
        value:
          type: [boolean, number, string, 'null']
          description: Binary is base64. NaN, Infinity and -Infinity are strings.

    Engine:
      type: object
      required: [version, user, engineType, sharelevel, subdomain, instance, namespace, attributes]
      properties:
        {version: *string, user: *string, engineType: *string, sharelevel: *string,
         subdomain: *string, instance: *string, namespace: *string, attributes: *map}

    ServerData:
      type: object
      required: [nodeName, namespace, instance, host, port, attributes, status]
      properties:
        nodeName: *uuid
        namespace: *string
        instance: {type: string, description: HOST:PORT for JDBC.}
        host: *string
        port: {type: integer}
        attributes: *map
        status: {type: string, const: Running}

    Table:
      type: object
      required: [name, owner, readers, writers, version, snapshot, rows, bytes, segments]
      properties:
        {name: *string, owner: *string, readers: *strings, writers: *strings, version: *count,
         snapshot: *string, rows: *count, bytes: *count, segments: *count}

  responses:
    Done: {description: No body}
    Error:
      description: |
        400: a malformed request, with the field named, or a statement that failed.
        403: not allowed. 404: unknown, or another user's. 405: not a method of this route.
        409: not in this state. 413: too large. 429: a limit is reached.
        500: a fault in the gateway. 503: the database, an engine or another gateway is away.
      content:
        application/json:
          schema:
            type: object
            required: [message]
            properties:
              message: *string
              sqlState: {type: string, description: If a statement failed.}
              error: {type: string, description: From the table store and for a Host or an Origin.}
    Message:
      description: What was done
      content:
        application/json:
          schema:
            type: object
            required: [message]
            properties: {message: *string}
    VersionInfo:
      description: The version
      content:
        application/json:
          schema:
            type: object
            required: [version]
            properties: {version: *string}
    WebUiConfig:
      description: The switches
      content:
        application/json:
          schema:
            type: object
            required: [engineUIProxyEnabled]
            properties: {engineUIProxyEnabled: *flag}
    SessionHandle:
      description: The new session
      content:
        application/json:
          schema:
            type: object
            required: [identifier, kyuubiInstance]
            properties: {identifier: *uuid, kyuubiInstance: *instance}
    Sessions:
      description: The sessions
      content:
        application/json: {schema: {type: array, items: {$ref: '#/components/schemas/SessionData'}}}
    SessionEvent:
      description: The session
      content: {application/json: {schema: {$ref: '#/components/schemas/SessionEvent'}}}
    SessionOpenCount:
      description: The count
      content:
        application/json:
          schema:
            type: object
            required: [openSessionCount]
            properties: {openSessionCount: *count}
    ExecPoolStatistic:
      description: The counts. No operation waits in a queue
      content:
        application/json:
          schema:
            type: object
            required: [execPoolSize, execPoolActiveCount, execPoolWorkQueueSize]
            properties:
              execPoolSize: *count
              execPoolActiveCount: *count
              execPoolWorkQueueSize: *count
    InfoDetail:
      description: The fact, with its name, such as CLI_DBMS_NAME
      content:
        application/json:
          schema:
            type: object
            required: [infoType, infoValue]
            properties: {infoType: *string, infoValue: *string}
    OperationHandle:
      description: The new operation
      content:
        application/json:
          schema:
            type: object
            required: [identifier]
            properties: {identifier: *uuid}
    Operations:
      description: The operations
      content:
        application/json:
          schema: {type: array, items: {$ref: '#/components/schemas/OperationData'}}
    OperationEvent:
      description: The operation
      content: {application/json: {schema: {$ref: '#/components/schemas/OperationEvent'}}}
    ResultSetMetaData:
      description: The columns
      content:
        application/json:
          schema:
            type: object
            required: [columns]
            properties: {columns: {type: array, items: {$ref: '#/components/schemas/ColumnDesc'}}}
    ResultRowSet:
      description: The page
      content:
        application/json:
          schema:
            type: object
            required: [rows, rowCount]
            properties:
              rows:
                type: array
                items:
                  type: object
                  required: [fields]
                  properties: {fields: {type: array, items: {$ref: '#/components/schemas/Field'}}}
              rowCount: *count
    OperationLog:
      description: The lines
      content:
        application/json:
          schema:
            type: object
            required: [logRowSet, rowCount]
            properties: {logRowSet: *strings, rowCount: *count}
    Batch:
      description: The batch
      content: {application/json: {schema: {$ref: '#/components/schemas/Batch'}}}
    Batches:
      description: The page, of which total is the length
      content:
        application/json:
          schema:
            type: object
            required: [from, total, batches]
            properties:
              from: *count
              total: *count
              batches: {type: array, items: {$ref: '#/components/schemas/Batch'}}
    CloseBatchResponse:
      description: No success if the batch had ended by itself
      content:
        application/json:
          schema:
            type: object
            required: [success, msg]
            properties: {success: *flag, msg: *string}
    ReassignBatchResponse:
      description: The batches that were taken over
      content:
        application/json:
          schema:
            type: object
            required: [batchIds, originalKyuubiInstance, newKyuubiInstance]
            properties:
              batchIds: *strings
              originalKyuubiInstance: *instance
              newKyuubiInstance: *instance
    Count:
      description: The count
      content:
        application/json:
          schema:
            type: object
            required: [count]
            properties: {count: *count}
    Engines:
      description: The engines
      content:
        application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Engine'}}}
    DeletedEngines:
      description: The engines that were retired
      content:
        application/json:
          schema:
            type: object
            required: [engineIds]
            properties: {engineIds: *strings}
    Servers:
      description: The gateways
      content:
        application/json: {schema: {type: array, items: {$ref: '#/components/schemas/ServerData'}}}
    Tables:
      description: The tables
      content:
        application/json:
          schema:
            type: object
            required: [tables]
            properties: {tables: {type: array, items: {$ref: '#/components/schemas/Table'}}}
