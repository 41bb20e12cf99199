info:
  description: 'Turns a table into a validated, versioned classifier.


    Send a table as JSON `rows`, as a stored `dataset`, as a multipart `file` with the options as form fields, or

    as the whole body with the options in the query. In forms and queries, objects and lists are JSON text.'
  title: classifyd
  version: 0.4.0
paths:
  /v1/classifiers:
    get:
      tags:
      - classifiers
      operationId: list_classifiers
      summary: List the classifiers and their parameters
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ClassifierPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/classifiers/{classifier}:
    get:
      tags:
      - classifiers
      operationId: get_classifier
      summary: One classifier and its parameters
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: classifier
        in: path
        description: One of knn, logistic, perceptron, linear-svm, svm, tree, lda, ridge, forest, boosting.
        schema:
          type: string
          pattern: ^(knn|logistic|perceptron|linear-svm|svm|tree|lda|ridge|forest|boosting)$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Classifier'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/classifiers/knn/train:
    post:
      tags:
      - classifiers
      operationId: train_knn
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnnTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/knn/predict:
    post:
      tags:
      - classifiers
      operationId: predict_knn
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/knn/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_knn
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KnnCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/logistic/train:
    post:
      tags:
      - classifiers
      operationId: train_logistic
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LogisticTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/logistic/predict:
    post:
      tags:
      - classifiers
      operationId: predict_logistic
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/logistic/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_logistic
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LogisticCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/perceptron/train:
    post:
      tags:
      - classifiers
      operationId: train_perceptron
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PerceptronTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/perceptron/predict:
    post:
      tags:
      - classifiers
      operationId: predict_perceptron
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/perceptron/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_perceptron
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PerceptronCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/linear-svm/train:
    post:
      tags:
      - classifiers
      operationId: train_linear_svm
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LinearSvmTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/linear-svm/predict:
    post:
      tags:
      - classifiers
      operationId: predict_linear_svm
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/linear-svm/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_linear_svm
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LinearSvmCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/svm/train:
    post:
      tags:
      - classifiers
      operationId: train_svm
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SvmTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/svm/predict:
    post:
      tags:
      - classifiers
      operationId: predict_svm
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/svm/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_svm
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SvmCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/tree/train:
    post:
      tags:
      - classifiers
      operationId: train_tree
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TreeTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/tree/predict:
    post:
      tags:
      - classifiers
      operationId: predict_tree
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/tree/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_tree
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TreeCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/lda/train:
    post:
      tags:
      - classifiers
      operationId: train_lda
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LdaTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/lda/predict:
    post:
      tags:
      - classifiers
      operationId: predict_lda
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/lda/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_lda
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LdaCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/ridge/train:
    post:
      tags:
      - classifiers
      operationId: train_ridge
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RidgeTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/ridge/predict:
    post:
      tags:
      - classifiers
      operationId: predict_ridge
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/ridge/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_ridge
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RidgeCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/forest/train:
    post:
      tags:
      - classifiers
      operationId: train_forest
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForestTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/forest/predict:
    post:
      tags:
      - classifiers
      operationId: predict_forest
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/forest/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_forest
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ForestCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/boosting/train:
    post:
      tags:
      - classifiers
      operationId: train_boosting
      summary: Fit, validate and store a new version
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BoostingTrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/boosting/predict:
    post:
      tags:
      - classifiers
      operationId: predict_boosting
      summary: Predict with one of this classifier's models
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ClassifierPredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
                model:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/classifiers/boosting/cross-validate:
    post:
      tags:
      - classifiers
      operationId: cross_validate_boosting
      summary: Score parameters or a grid, and store no model
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ValidationReport'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BoostingCrossValidateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/train:
    post:
      tags:
      - classifiers
      operationId: train_best
      summary: 'Store the best model for a table: calibrated, validated, and a blend where that is better'
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/TrainBestRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                blend:
                  type: boolean
                  default: true
                  description: Whether the model may be a blend of several.
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                classifiers:
                  type: string
                  description: As in JSON, as text.
                time_budget:
                  type: number
                  description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
                  exclusiveMinimum: 0.0
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/compare:
    post:
      tags:
      - classifiers
      operationId: compare
      summary: Tune classifiers on the same folds, and rank them
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/CompareRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                include:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                classifiers:
                  type: string
                  description: As in JSON, as text.
                time_budget:
                  type: number
                  description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
                  exclusiveMinimum: 0.0
                scale:
                  type: string
                  enum:
                  - standard
                  - minmax
                  - none
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type: integer
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type: string
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type: boolean
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type: string
                  enum:
                  - classification
                  - regression
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/kernels/gram:
    post:
      tags:
      - classifiers
      operationId: check_gram_matrix
      summary: Is a kernel's Gram matrix, or a given matrix, symmetric and positive semidefinite?
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Gram'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/GramRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                params:
                  type: string
                  description: As in JSON, as text.
                kernel:
                  type: string
                  enum:
                  - rbf
                  - polynomial
                  - linear
                  description: Short for `params.kernel`.
                matrix:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models:
    get:
      tags:
      - models
      operationId: list_models
      summary: List models by name, each as its newest version
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - in: query
        name: limit
        description: The most items in a page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      - in: query
        name: classifier
        description: Only this classifier's.
        schema:
          type: string
          enum:
          - knn
          - logistic
          - perceptron
          - linear-svm
          - svm
          - tree
          - lda
          - ridge
          - forest
          - boosting
        required: false
      - in: query
        name: prefix
        description: Only names that start so.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionSummaryPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/versions:
    get:
      tags:
      - models
      operationId: list_versions
      summary: List a model's versions
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - in: query
        name: limit
        description: The most items in a page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      - in: query
        name: classifier
        description: Only this classifier's.
        schema:
          type: string
          enum:
          - knn
          - logistic
          - perceptron
          - linear-svm
          - svm
          - tree
          - lda
          - ridge
          - forest
          - boosting
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionSummaryPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    post:
      tags:
      - packages
      operationId: import_package
      summary: Store a package from another installation as this name's next version
      description: Send the package as the whole body. Sending it again returns the same version. Needs the `admin`
        scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}:
    get:
      tags:
      - models
      operationId: get_model
      summary: A version's record
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    patch:
      tags:
      - models
      operationId: update_model
      summary: Change a version's description or tags
      description: A field that is left out stays as it is. `tags` replaces all the tags. Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Notes'
    delete:
      tags:
      - models
      operationId: delete_model
      summary: Delete a version and its files
      description: 'Takes a version''s ID only, and refuses while an alias points at it. Without `force`, it also
        refuses if a

        rollback would go to the version, or logged predictions name it. Needs the `admin` scope.'
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - in: query
        name: force
        description: Delete it even if a rollback or the prediction log needs it.
        schema:
          type: boolean
          default: false
        required: false
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/predict:
    post:
      tags:
      - models
      operationId: predict
      summary: Predict for each row
      description: 'With `Accept: text/csv` or `application/vnd.apache.parquet` the answer is a table, in the rows''
        order. Needs the `predict` scope.'
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
            text/csv:
              schema:
                type: string
            application/vnd.apache.parquet:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                top:
                  type: integer
                  minimum: 1
                  maximum: 2147483647
                  description: Give each row's likeliest classes, this many, in place of all its probabilities.
                abstain_below:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: Predict null where the best probability is lower than this.
                keep:
                  type: string
                  description: As in JSON, as text.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/evaluate:
    post:
      tags:
      - models
      operationId: evaluate
      summary: Score a model on labelled rows. `target` defaults to the model's own
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelEvaluation'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluateRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                include:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: number
                  minimum: 0.0
                  maximum: 1.0
                  description: 'Two classes: predict the positive one at or above this probability.'
                costs:
                  type: string
                  description: As in JSON, as text.
                by:
                  type: string
                  description: A column; `segments` then gives the metrics for each of its levels.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/transform:
    post:
      tags:
      - models
      operationId: transform
      summary: Each row's coordinates on the model's LDA axes, or else its principal components
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Coordinates'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AnyTable'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/inspect:
    get:
      tags:
      - models
      operationId: inspect
      summary: 'What was learned: weights, margin, support vectors, rules or axes'
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inspection'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/export.onnx:
    get:
      tags:
      - models
      operationId: export_onnx
      summary: Download a version as an ONNX graph that takes the table's own columns
      description: knn, and a model with a text column, cannot be exported exactly and get a 422. Needs the `train`
        scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/plots:
    get:
      tags:
      - plots
      operationId: list_plots
      summary: List the plots that a version has
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PlotPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/plots/{kind}.svg:
    get:
      tags:
      - plots
      operationId: get_plot_svg
      summary: Draw a plot
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: kind
        in: path
        description: One of confusion-matrix, roc, precision-recall, calibration, tuning, weights, importance, loss,
          early-stopping, tree, axes, regions.
        schema:
          type: string
          pattern: ^(confusion-matrix|roc|precision-recall|calibration|tuning|weights|importance|loss|early-stopping|tree|axes|regions)$
        required: true
      - in: query
        name: x
        description: '`regions`: the column across. `tuning`: the parameter.'
        schema:
          type: string
        required: false
      - in: query
        name: y
        description: '`regions`: the column up.'
        schema:
          type: string
        required: false
      responses:
        '200':
          description: OK
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
        '304':
          description: Not Modified
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/plots/{kind}.png:
    get:
      tags:
      - plots
      operationId: get_plot_png
      summary: Draw a plot
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: kind
        in: path
        description: One of confusion-matrix, roc, precision-recall, calibration, tuning, weights, importance, loss,
          early-stopping, tree, axes, regions.
        schema:
          type: string
          pattern: ^(confusion-matrix|roc|precision-recall|calibration|tuning|weights|importance|loss|early-stopping|tree|axes|regions)$
        required: true
      - in: query
        name: x
        description: '`regions`: the column across. `tuning`: the parameter.'
        schema:
          type: string
        required: false
      - in: query
        name: y
        description: '`regions`: the column up.'
        schema:
          type: string
        required: false
      responses:
        '200':
          description: OK
          content:
            image/png:
              schema:
                type: string
                format: binary
        '304':
          description: Not Modified
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/aliases:
    get:
      tags:
      - aliases
      operationId: list_aliases
      summary: List a model's aliases
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AliasSummaryPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/aliases/{alias}:
    put:
      tags:
      - aliases
      operationId: set_alias
      summary: Point an alias at a version
      description: 'Unless `force` is set, it refuses one that needs a new column, has another target, classes or
        `positive`,

        or lacks the current one''s threshold, goal or costs. Needs the `admin` scope.'
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: alias
        in: path
        description: An alias, such as `production`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/AliasRequest'
    get:
      tags:
      - aliases
      operationId: get_alias
      summary: An alias's version and history
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: alias
        in: path
        description: An alias, such as `production`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    delete:
      tags:
      - aliases
      operationId: delete_alias
      summary: Remove an alias
      description: Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: alias
        in: path
        description: An alias, such as `production`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: true
      - in: query
        name: comment
        description: Why; kept in the alias's history.
        schema:
          type: string
          maxLength: 2000
          pattern: ^[^\x00]*$
        required: false
      - in: query
        name: expect
        description: Answer 409 unless the alias points at this version now.
        schema:
          type: integer
          minimum: 1
          maximum: 999999999
        required: false
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/aliases/{alias}/history:
    get:
      tags:
      - aliases
      operationId: get_alias_history
      summary: An alias's moves, newest first, even after it has been removed
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: alias
        in: path
        description: An alias, such as `production`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/AliasMovePage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/aliases/{alias}/rollback:
    post:
      tags:
      - aliases
      operationId: roll_back_alias
      summary: Move an alias one step back through its history
      description: That version has been in use before, so it is not checked as that of a move is. Needs the `admin`
        scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: alias
        in: path
        description: An alias, such as `production`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RollbackRequest'
  /v1/models/{ref}/package:
    get:
      tags:
      - packages
      operationId: export_package
      summary: Download a version as one signed file, which another installation can store
      description: Both installations need the same `CLASSIFYD_TRANSFER_SECRET`. Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/log:
    put:
      tags:
      - monitoring
      operationId: set_log
      summary: Log every prediction by any version of a model, through any protocol, or change how
      description: Only the fields that are given change, and null puts one back to its default. Needs the `admin`
        scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Log'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LogRequest'
    get:
      tags:
      - monitoring
      operationId: get_log
      summary: A log's settings, or 404 if it is off
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Log'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    delete:
      tags:
      - monitoring
      operationId: delete_log
      summary: Stop logging. What is logged can be read until it expires
      description: Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/predictions:
    get:
      tags:
      - monitoring
      operationId: list_predictions
      summary: Find logged predictions, the newest call first
      description: 'With `Accept: text/csv` the answer is CSV, and a `Link` header leads to the next page. Needs
        the `train` scope.'
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - in: query
        name: since
        description: Only predictions from this time on, such as `2026-03-01`. UTC by default.
        schema:
          type: string
        required: false
      - in: query
        name: until
        description: Only predictions before this time.
        schema:
          type: string
        required: false
      - in: query
        name: limit
        description: 'The most items in a page. Default: 100, or 10,000 as CSV.'
        schema:
          type: integer
          minimum: 1
          maximum: 10000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      - in: query
        name: id
        description: Only rows with this ID.
        schema:
          type: string
          pattern: ^[\s\S]*\S[\s\S]*$
        required: false
      - in: query
        name: id_column
        description: The column that `id` is from, if not the log's present one.
        schema:
          type: string
          pattern: ^\s*[^\x00\s][^\x00]*$
        required: false
      - in: query
        name: request_id
        description: Only the call with this `X-Request-Id`.
        schema:
          type: string
          minLength: 1
        required: false
      - in: query
        name: include
        description: '`explanations`: each answer''s reasons.'
        schema:
          type: array
          items:
            type: string
            enum:
            - explanations
        required: false
        explode: true
        style: form
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PredictionsPage'
            text/csv:
              schema:
                type: string
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    delete:
      tags:
      - monitoring
      operationId: erase_predictions
      summary: Erase one ID's predictions and outcomes from the log's files, on every machine
      description: The answer is 204 if the ID is gone from everywhere, or else 200 with the places that still hold
        it. Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - in: query
        name: id
        description: The ID whose predictions and outcomes to erase.
        schema:
          type: string
          pattern: ^[\s\S]*\S[\s\S]*$
        required: true
      - in: query
        name: id_column
        description: The column that `id` is from, if not the log's present one.
        schema:
          type: string
          pattern: ^\s*[^\x00\s][^\x00]*$
        required: false
      - in: query
        name: force
        description: Also delete the log's damaged files, which cannot be searched.
        schema:
          type: boolean
        required: false
      - in: query
        name: forget_machines
        description: Declare that the disks of absent machines are gone. Needs a key without a prefix.
        schema:
          type: boolean
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErasureReport'
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{name}/outcomes:
    post:
      tags:
      - monitoring
      operationId: add_outcomes
      summary: 'Record what happened: a table with the log''s `id` column, the target, and optionally `time`'
      description: An outcome belongs to its ID's last prediction by each version before its time. A later one replaces
        it. Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/OutcomesReceipt'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OutcomesRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: 'The column of outcomes. Default: the model''s target.'
                id_column:
                  type: string
                  description: The column of IDs, for rows logged before the log's `id` was changed.
                time:
                  type:
                  - string
                  - 'null'
                  description: 'The column that says when each was known; null for now. Default: `time`.'
                timezone:
                  type: string
                  description: 'The zone of times that give no offset, such as `Europe/Paris`. Default: UTC.'
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{name}/health:
    get:
      tags:
      - monitoring
      operationId: get_model_health
      summary: One version's rows, drift, and expected and realised metrics, for each period of the log
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - in: query
        name: since
        description: Only predictions from this time on, such as `2026-03-01`. UTC by default.
        schema:
          type: string
        required: false
      - in: query
        name: until
        description: Only predictions before this time.
        schema:
          type: string
        required: false
      - in: query
        name: version
        description: 'Describe this version. Default: production''s, or else the busiest.'
        schema:
          type: integer
          minimum: 1
        required: false
      - in: query
        name: alias
        description: Describe the version that answered most through this alias.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: false
      - in: query
        name: every
        description: The length of a period, in UTC.
        schema:
          type: string
          default: day
          enum:
          - hour
          - day
          - week
          - month
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelHealth'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/models/{ref}/drift:
    post:
      tags:
      - monitoring
      operationId: check_drift
      summary: Compare a table, and the answers for it, with a version's training rows
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DriftReport'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DriftRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                groups:
                  type: string
                  description: A column that names each row's entity. The version's groups and the log's `id` count
                    anyway.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/retrain:
    post:
      tags:
      - monitoring
      operationId: retrain
      summary: Train the name's next version on a new table, by this version's recipe
      description: An option that is given overrides the recipe's, and null drops it. Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Version'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetrainRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                blend:
                  type:
                  - boolean
                  - 'null'
                  default: true
                  description: Whether the model may be a blend of several.
                classifiers:
                  type: string
                  description: As in JSON, as text.
                time_budget:
                  type:
                  - number
                  - 'null'
                  description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
                  exclusiveMinimum: 0.0
                description:
                  type:
                  - string
                  - 'null'
                  maxLength: 2000
                  pattern: ^[^\x00]*$
                  description: What the version is, or why it was made.
                tags:
                  type: string
                  description: As in JSON, as text.
                name:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
                params:
                  type: string
                  description: As in JSON, as text.
                grid:
                  type: string
                  description: As in JSON, as text.
                scale:
                  type:
                  - string
                  - 'null'
                  enum:
                  - standard
                  - minmax
                  - none
                  - null
                  description: 'For numbers. Default: `standard`; `none` for tree and lda.'
                polynomial:
                  type:
                  - integer
                  - 'null'
                  minimum: 1
                  maximum: 10
                  description: Add products of columns up to this degree.
                pca:
                  type:
                  - integer
                  - 'null'
                  minimum: 1
                  maximum: 2147483647
                  description: Project onto this many principal components.
                text:
                  type: string
                  description: As in JSON, as text.
                class_weight:
                  type: string
                  description: As in JSON, as text.
                weight:
                  type:
                  - string
                  - 'null'
                  description: A column of row weights.
                costs:
                  type: string
                  description: As in JSON, as text.
                calibrate:
                  type:
                  - boolean
                  - 'null'
                  description: Fit probabilities on out-of-fold scores.
                monotone:
                  type: string
                  description: As in JSON, as text.
                metric:
                  type:
                  - string
                  - 'null'
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  - null
                  description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
                    for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                features:
                  type: string
                  description: As in JSON, as text.
                exclude:
                  type: string
                  description: As in JSON, as text.
                types:
                  type: string
                  description: As in JSON, as text.
                both_ways:
                  type: string
                  description: As in JSON, as text.
                missing:
                  type: string
                  description: As in JSON, as text.
                task:
                  type:
                  - string
                  - 'null'
                  enum:
                  - classification
                  - regression
                  - null
                  description: 'Regression: boosting, forest, ridge, tree and knn.'
                positive:
                  type: string
                  description: As in JSON, as text.
                threshold:
                  type: string
                  description: As in JSON, as text.
                cv:
                  type: string
                  description: As in JSON, as text.
                classifier:
                  type: string
                  enum:
                  - knn
                  - logistic
                  - perceptron
                  - linear-svm
                  - svm
                  - tree
                  - lda
                  - ridge
                  - forest
                  - boosting
                  description: 'Default: the version''s.'
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/challenge:
    post:
      tags:
      - monitoring
      operationId: challenge_champion
      summary: Compare this version with a champion on labelled rows that neither was trained on
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: target
        in: query
        description: For a file sent as the body; any other option goes so too.
        schema:
          type: string
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Challenge'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChallengeRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                target:
                  type: string
                  description: The column to predict.
                labels:
                  type: string
                  description: As in JSON, as text.
                champion:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
                  description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
                metric:
                  type: string
                  enum:
                  - accuracy
                  - balanced_accuracy
                  - precision
                  - recall
                  - f1
                  - mcc
                  - roc_auc
                  - average_precision
                  - log_loss
                  - brier
                  - cost
                  - rmse
                  - mae
                  - r2
                  description: 'What to compare. Default: what the champion was trained for.'
                groups:
                  type: string
                  description: A column that names each row's entity. The version's groups and the log's `id` count
                    anyway.
                by:
                  type: string
                  description: A column; the two are also compared within each of its levels.
                promote:
                  type: boolean
                  description: Move the champion's alias if the verdict is `better`. Needs an admin key.
                force:
                  type: boolean
                  description: Promote even a version that cannot stand in for the champion.
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{name}/refresh:
    post:
      tags:
      - monitoring
      operationId: refresh_model
      summary: Retrain the version in use on its history and its logged outcomes, and challenge it on the newest
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refresh'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RefreshRequest'
  /v1/models/{name}/refresh/schedule:
    put:
      tags:
      - monitoring
      operationId: set_refresh_schedule
      summary: Refresh a model regularly, as the key that makes this call
      description: Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ScheduleRequest'
    get:
      tags:
      - monitoring
      operationId: get_refresh_schedule
      summary: A model's schedule, or 404 if it has none
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Schedule'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    delete:
      tags:
      - monitoring
      operationId: delete_refresh_schedule
      summary: Stop refreshing a model by itself. A run that has begun goes on
      description: Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/datasets:
    post:
      tags:
      - datasets
      operationId: add_dataset
      summary: Store a table, and profile its columns
      description: 'Its `id` is a hash of its bytes and reading options, so storing it again can only rename it.
        With `log`

        in place of a table, it holds that model''s logged rows that have outcomes. Needs the `train` scope.'
      security:
      - key: []
      parameters:
      - name: Prefer
        in: header
        description: '`respond-async` answers 202 at once; `wait=N` waits N seconds, not 60.'
        schema:
          type: string
      - name: Idempotency-Key
        in: header
        description: For 24 hours, a repeat of the request under this key returns the first job.
        schema:
          type: string
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '202':
          description: Accepted
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DatasetRequest'
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
                columns:
                  type: string
                  description: As in JSON, as text.
                header:
                  type: boolean
                  description: Whether a file's first row names its columns.
                delimiter:
                  type: string
                  minLength: 1
                  description: A file's separator.
                decimal:
                  type: string
                  enum:
                  - .
                  - ','
                  description: A file's decimal mark.
                quote:
                  type: string
                  enum:
                  - '"'
                  - ''''
                  - none
                  description: What encloses a file's quoted cells; `none` if nothing does.
                encoding:
                  type: string
                  description: A file's text encoding, such as `cp1250`. Detected if absent.
                sheet:
                  type: string
                  description: The sheet to read from a workbook.
                date_order:
                  type: string
                  enum:
                  - dmy
                  - mdy
                  description: How to read a date such as 03/04/2026.
                since:
                  type: string
                  description: Only predictions from this time on, such as `2026-03-01`. UTC by default.
                until:
                  type: string
                  description: Only predictions before this time.
                name:
                  type: string
                  minLength: 1
                  maxLength: 200
                  description: What to call it in lists, such as its file's name.
                rename:
                  type: boolean
                  default: true
                  description: Whether a table that is stored already takes the new `name`.
                log:
                  type: string
                  pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
                  description: 'In place of a table: this model''s logged rows with outcomes.'
          application/octet-stream:
            schema:
              type: string
              format: binary
    get:
      tags:
      - datasets
      operationId: list_datasets
      summary: List stored tables
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - in: query
        name: limit
        description: The most items in a page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DatasetSummaryPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/datasets/{dataset_id}:
    get:
      tags:
      - datasets
      operationId: get_dataset
      summary: A stored table's profile
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: dataset_id
        in: path
        description: A stored table's `id`.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
    delete:
      tags:
      - datasets
      operationId: delete_dataset
      summary: Delete a stored table. Models trained on it stay
      description: Needs the `admin` scope.
      security:
      - key: []
      parameters:
      - name: dataset_id
        in: path
        description: A stored table's `id`.
        schema:
          type: string
          pattern: ^[0-9a-f]{32}$
        required: true
      responses:
        '204':
          description: No Content
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/jobs:
    get:
      tags:
      - jobs
      operationId: list_jobs
      summary: List jobs, newest first, without their results
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - in: query
        name: limit
        description: The most items in a page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      - in: query
        name: status
        description: Only jobs in this state.
        schema:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/JobSummaryPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/jobs/{job_id}:
    get:
      tags:
      - jobs
      operationId: get_job
      summary: A job's status, progress, and result or error
      description: 'With the header `Prefer: wait=N`, the answer waits up to N seconds for the job to end. Needs
        the `train` scope.'
      security:
      - key: []
      parameters:
      - name: job_id
        in: path
        description: A job's `id`.
        schema:
          type: string
          pattern: ^[0-9A-Za-z_-]{1,80}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/jobs/{job_id}/cancel:
    post:
      tags:
      - jobs
      operationId: cancel_job
      summary: Stop a job
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - name: job_id
        in: path
        description: A job's `id`.
        schema:
          type: string
          pattern: ^[0-9A-Za-z_-]{1,80}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v1/events:
    get:
      tags:
      - events
      operationId: list_events
      summary: List changes and who made them, newest first
      description: Needs the `train` scope.
      security:
      - key: []
      parameters:
      - in: query
        name: limit
        description: The most items in a page.
        schema:
          type: integer
          default: 100
          minimum: 1
          maximum: 1000
        required: false
      - in: query
        name: after
        description: A page's `next`.
        schema:
          type: string
          pattern: ^[A-Za-z0-9_.:|+-]{1,200}$
        required: false
      - in: query
        name: model
        description: Only the events of the model with this name.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
        required: false
      - in: query
        name: actor
        description: Only the changes made by the key with this name.
        schema:
          type: string
          minLength: 1
          maxLength: 100
        required: false
      - in: query
        name: action
        schema:
          type: string
          enum:
          - version.created
          - version.imported
          - version.updated
          - version.deleted
          - alias.set
          - alias.rolled_back
          - alias.deleted
          - dataset.created
          - dataset.renamed
          - dataset.deleted
          - job.cancelled
          - key.created
          - key.revoked
          - log.changed
          - log.stopped
          - log.erased
          - log.damaged
          - outcomes.added
          - refresh.finished
          - refresh.failed
          - schedule.set
          - schedule.deleted
          - drift.started
          - drift.ended
        required: false
      - in: query
        name: since
        description: Only from this time on, such as `2026-03-01`. UTC by default.
        schema:
          type: string
        required: false
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EventPage'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
  /v2:
    get:
      tags:
      - v2
      operationId: v2_describe_server
      summary: The server's name, version and protocol extensions
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServerMetadata'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/health/live:
    get:
      tags:
      - v2
      operationId: v2_get_liveness
      summary: Is the process alive?
      description: Needs no key.
      security: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Liveness'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/health/ready:
    get:
      tags:
      - v2
      operationId: v2_get_readiness
      summary: Can it predict?
      description: Needs no key.
      security: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/models/{ref}:
    get:
      tags:
      - v2
      operationId: v2_describe_model
      summary: A model's input and output tensors
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/models/{ref}/ready:
    get:
      tags:
      - v2
      operationId: v2_get_model_readiness
      summary: Load a model, and say that it is ready
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReadiness'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/models/{ref}/infer:
    post:
      tags:
      - v2
      operationId: v2_infer_model
      summary: Predict for each row of the input tensors
      description: 'Where binary tensors follow the JSON, in either direction, the header

        `Inference-Header-Content-Length` gives the JSON''s length. Needs the `predict` scope.'
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceAnswer'
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/V2Error'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '408':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '413':
          $ref: '#/components/responses/V2Error'
        '415':
          $ref: '#/components/responses/V2Error'
        '422':
          $ref: '#/components/responses/V2Error'
        '429':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferenceRequest'
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v2/models/{name}/versions/{version}:
    get:
      tags:
      - v2
      operationId: v2_describe_version
      summary: A model's input and output tensors
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: version
        in: path
        description: A version's number.
        schema:
          type: string
          pattern: ^[1-9][0-9]{0,8}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelMetadata'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/models/{name}/versions/{version}/ready:
    get:
      tags:
      - v2
      operationId: v2_get_version_readiness
      summary: Load a model, and say that it is ready
      description: Needs the `predict` scope.
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: version
        in: path
        description: A version's number.
        schema:
          type: string
          pattern: ^[1-9][0-9]{0,8}$
        required: true
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelReadiness'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
  /v2/models/{name}/versions/{version}/infer:
    post:
      tags:
      - v2
      operationId: v2_infer_version
      summary: Predict for each row of the input tensors
      description: 'Where binary tensors follow the JSON, in either direction, the header

        `Inference-Header-Content-Length` gives the JSON''s length. Needs the `predict` scope.'
      security:
      - key: []
      parameters:
      - name: name
        in: path
        description: A model's name. The log of a deleted model is named like `churn~3`.
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(~[0-9]{1,9})?$
        required: true
      - name: version
        in: path
        description: A version's number.
        schema:
          type: string
          pattern: ^[1-9][0-9]{0,8}$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InferenceAnswer'
            application/octet-stream:
              schema:
                type: string
                format: binary
        '400':
          $ref: '#/components/responses/V2Error'
        '401':
          $ref: '#/components/responses/V2Error'
        '403':
          $ref: '#/components/responses/V2Error'
        '404':
          $ref: '#/components/responses/V2Error'
        '408':
          $ref: '#/components/responses/V2Error'
        '409':
          $ref: '#/components/responses/V2Error'
        '413':
          $ref: '#/components/responses/V2Error'
        '415':
          $ref: '#/components/responses/V2Error'
        '422':
          $ref: '#/components/responses/V2Error'
        '429':
          $ref: '#/components/responses/V2Error'
        '503':
          $ref: '#/components/responses/V2Error'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/InferenceRequest'
          application/octet-stream:
            schema:
              type: string
              format: binary
  /v1/models/{ref}/invocations:
    post:
      tags:
      - mlflow
      operationId: invoke_model
      summary: Predict, with the payloads of MLflow's scoring server
      description: The header `X-Model` names the version that answered, and `X-Warnings` any warning's code. Needs
        the `predict` scope.
      security:
      - key: []
      parameters:
      - name: ref
        in: path
        description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        schema:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
        required: true
      - name: X-Request-Id
        in: header
        description: Your own ID for the answer and the service's log.
        schema:
          type: string
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/InvocationAnswer'
        '400':
          $ref: '#/components/responses/Problem'
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '404':
          $ref: '#/components/responses/Problem'
        '408':
          $ref: '#/components/responses/Problem'
        '409':
          $ref: '#/components/responses/Problem'
        '413':
          $ref: '#/components/responses/Problem'
        '415':
          $ref: '#/components/responses/Problem'
        '422':
          $ref: '#/components/responses/Problem'
        '429':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Invocation'
          text/csv:
            schema:
              type: string
  /healthz:
    get:
      tags:
      - health
      operationId: get_health
      summary: Is the process alive?
      description: Needs no key.
      security: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/Problem'
  /readyz:
    get:
      tags:
      - health
      operationId: get_readiness
      summary: Can it serve every route?
      description: Needs no key.
      security: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/Problem'
  /readyz/predict:
    get:
      tags:
      - health
      operationId: get_readiness_to_predict
      summary: Can it predict? It can while the database is down, with the models that it has loaded
      description: Needs no key.
      security: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        '503':
          $ref: '#/components/responses/Problem'
  /metrics:
    get:
      tags:
      - health
      operationId: get_metrics
      summary: Prometheus metrics, summed over this machine's web workers
      description: A key with a prefix gets only the series of its own models. Needs the `predict` scope.
      security:
      - key: []
      parameters: []
      responses:
        '200':
          description: OK
          content:
            text/plain:
              schema:
                type: string
        '401':
          $ref: '#/components/responses/Problem'
        '403':
          $ref: '#/components/responses/Problem'
        '503':
          $ref: '#/components/responses/Problem'
openapi: 3.1.0
components:
  schemas:
    Fault:
      type: object
      properties:
        field:
          type: string
        row:
          type: integer
          description: Counts data rows from 0.
        column:
          type: string
        line:
          type: integer
          description: The line of the file, from 1.
        message:
          type: string
      required:
      - message
      additionalProperties: true
    ProblemDetails:
      type: object
      properties:
        type:
          type: string
        title:
          type: string
        status:
          type: integer
        code:
          type: string
          description: What kind of error it is, for a program to act on.
        detail:
          type: string
        errors:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
        facts:
          type: object
          description: What a program needs in order to act on the `code`.
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: 'null'
      required:
      - code
      - detail
      - errors
      - facts
      - status
      - title
      - type
      additionalProperties: true
    InferenceError:
      type: object
      properties:
        error:
          type: string
      required:
      - error
      additionalProperties: true
    InferenceRequest:
      title: InferenceRequest
      description: '`inputs` are one `[rows, features]` tensor, or one tensor for each named column.'
      type: object
      properties:
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/InputTensor'
          maxItems: 10000
          minItems: 1
        outputs:
          anyOf:
          - type: array
            items:
              $ref: '#/components/schemas/RequestedOutput'
            maxItems: 10
          - type: 'null'
          default: null
        parameters:
          anyOf:
          - $ref: '#/components/schemas/InferenceParameters'
          - type: 'null'
          default: null
        id:
          description: Comes back in the answer.
          anyOf:
          - type: string
          - type: 'null'
          default: null
        model_name:
          description: Comes back too; the path picks the model.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required:
      - inputs
    InputTensor:
      title: InputTensor
      type: object
      properties:
        name:
          type: string
        shape:
          type: array
          items:
            type: integer
            minimum: 0
            maximum: 1099511627776
          maxItems: 2
          minItems: 1
        datatype:
          enum:
          - BOOL
          - BYTES
          - FP16
          - FP32
          - FP64
          - INT16
          - INT32
          - INT64
          - INT8
          - UINT16
          - UINT32
          - UINT64
          - UINT8
        parameters:
          anyOf:
          - $ref: '#/components/schemas/InputParameters'
          - type: 'null'
          default: null
        data:
          description: Flat or nested; NaN is missing.
          type:
          - array
          - 'null'
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
          default: null
      required:
      - name
      - shape
      - datatype
    InputParameters:
      title: InputParameters
      type: object
      properties:
        binary_data_size:
          anyOf:
          - description: 'In place of `data`: its bytes.'
            type: integer
            minimum: 0
          - type: 'null'
          default: null
        content_type:
          description: Only `base64` changes anything.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required: []
    RequestedOutput:
      title: RequestedOutput
      type: object
      properties:
        name:
          description: '`predict` or `predict_proba`. Default: all that the model has.'
          type: string
        parameters:
          anyOf:
          - $ref: '#/components/schemas/OutputParameters'
          - type: 'null'
          default: null
      required:
      - name
    OutputParameters:
      title: OutputParameters
      type: object
      properties:
        binary_data:
          description: Answer this output as binary.
          anyOf:
          - type: boolean
          - type: 'null'
          default: null
        classification:
          type: integer
          minimum: 0
          maximum: 0
          default: 0
      required: []
    InferenceParameters:
      title: InferenceParameters
      type: object
      properties:
        binary_data_output:
          description: The default of each `binary_data`.
          type: boolean
          default: false
        content_type:
          description: If set, `outputs` defaults to `predict`.
          anyOf:
          - type: string
          - type: 'null'
          default: null
      required: []
    Invocation:
      title: Invocation
      description: Has exactly one of the four tables.
      type: object
      properties:
        dataframe_split:
          $ref: '#/components/schemas/SplitFrame'
        dataframe_records:
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        instances:
          description: A list of rows, or an object with a list for each column.
          anyOf:
          - type: array
            items: {}
          - type: object
            minProperties: 1
        inputs:
          description: A list of rows, or an object with a list for each column.
          anyOf:
          - type: array
            items: {}
          - type: object
            minProperties: 1
        params:
          anyOf:
          - type: object
            maxProperties: 0
          - type: 'null'
          default: null
      required: []
    SplitFrame:
      title: SplitFrame
      description: '`columns` default to the model''s features, in order.'
      type: object
      properties:
        data:
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          anyOf:
          - type: array
            items:
              anyOf:
              - type: string
              - type: integer
              - type: number
              - type: boolean
          - type: 'null'
          default: null
      required:
      - data
    Parameter:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
        default:
          description: 'null: unset, or worked out from the data as `help` says.'
        help:
          type: string
        minimum:
          type:
          - number
          - 'null'
        above:
          type:
          - number
          - 'null'
          description: An exclusive minimum.
        maximum:
          type:
          - number
          - 'null'
        choices:
          type: array
          description: All values of a choice; for a number, words allowed in its place.
          items:
            type: string
        search:
          type: array
          description: 'The values that `grid: "auto"` tries.'
          items: {}
        requires:
          type: object
          description: It applies only under these values of others.
          additionalProperties:
            type: array
            items: {}
        replaces:
          type:
          - string
          - 'null'
          description: The parameter that this states in another way.
        allowed:
          type: string
          description: The allowed values, in words.
      required:
      - above
      - allowed
      - choices
      - default
      - help
      - maximum
      - minimum
      - name
      - replaces
      - requires
      - search
      - type
      additionalProperties: true
    Classifier:
      type: object
      properties:
        name:
          type: string
        summary:
          type: string
        tasks:
          type: array
          items:
            type: string
        probabilities:
          type: boolean
          description: Whether it has them without `calibrate`.
        scale:
          type: string
          description: Its default.
        params:
          type: array
          items:
            $ref: '#/components/schemas/Parameter'
      required:
      - name
      - params
      - probabilities
      - scale
      - summary
      - tasks
      additionalProperties: true
    ClassifierPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Classifier'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    KnnParams:
      type: object
      properties:
        k:
          description: How many neighbours count, up to the number of rows. 5 by default, or all rows if fewer.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        weights:
          description: Whether neighbours count equally, or by 1/distance; exact matches then take all the weight.
          anyOf:
          - type: string
            enum:
            - uniform
            - distance
          - type: 'null'
        metric:
          description: The distance. hamming counts the columns that differ; mahalanobis uses the pseudo-inverse
            of the training covariance; under cosine a row of zeros is at distance 1 from any row that is not.
          anyOf:
          - type: string
            enum:
            - euclidean
            - manhattan
            - chebyshev
            - minkowski
            - cosine
            - hamming
            - mahalanobis
          - type: 'null'
        p:
          description: The Minkowski exponent.
          anyOf:
          - type: number
            minimum: 1
          - type: 'null'
        ties:
          description: 'Who wins a tied vote: the tied class with the nearest neighbour, or the one that sorts first.'
          anyOf:
          - type: string
            enum:
            - nearest
            - first-class
          - type: 'null'
      additionalProperties: false
    KnnGrid:
      type: object
      properties:
        k:
          type: array
          minItems: 1
          items:
            description: How many neighbours count, up to the number of rows. 5 by default, or all rows if fewer.
            anyOf:
            - type: integer
              minimum: 1
              maximum: 2147483647
            - type: 'null'
        weights:
          type: array
          minItems: 1
          items:
            description: Whether neighbours count equally, or by 1/distance; exact matches then take all the weight.
            type: string
            enum:
            - uniform
            - distance
        metric:
          type: array
          minItems: 1
          items:
            description: The distance. hamming counts the columns that differ; mahalanobis uses the pseudo-inverse
              of the training covariance; under cosine a row of zeros is at distance 1 from any row that is not.
            type: string
            enum:
            - euclidean
            - manhattan
            - chebyshev
            - minkowski
            - cosine
            - hamming
            - mahalanobis
        p:
          type: array
          minItems: 1
          items:
            description: The Minkowski exponent.
            type: number
            minimum: 1
        ties:
          type: array
          minItems: 1
          items:
            description: 'Who wins a tied vote: the tied class with the nearest neighbour, or the one that sorts
              first.'
            type: string
            enum:
            - nearest
            - first-class
      additionalProperties: false
    Text:
      type: object
      properties:
        ngrams:
          type: integer
          default: 2
          minimum: 1
          maximum: 5
          description: Runs of up to this many words.
        characters:
          type: boolean
          default: false
          description: Also runs of characters within words.
        max_terms:
          type: integer
          default: 200000
          minimum: 1
          maximum: 2000000
          description: The most terms for a column.
        embedding:
          type: boolean
          description: Read texts by a sentence encoder, not by their terms. Unset, `/v1/train` tries both.
      additionalProperties: false
    Costs:
      type: object
      properties:
        false_positive:
          type: number
          exclusiveMinimum: 0.0
        false_negative:
          type: number
          exclusiveMinimum: 0.0
      required:
      - false_negative
      - false_positive
      additionalProperties: false
    Folds:
      type: object
      properties:
        folds:
          default: 5
          description: How many folds, or `loo` for one a row.
          anyOf:
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        shuffle:
          type: boolean
          description: True declares the rows independent. Unset, the table's clock, entities or copies count.
        stratify:
          type: boolean
          default: true
          description: Keep the classes' shares in every fold.
        seed:
          type: integer
          default: 0
          minimum: 0
          maximum: 2147483647
          description: Seeds every random choice.
        repeats:
          type: integer
          default: 1
          minimum: 1
          maximum: 100
          description: Times to repeat, shuffled anew.
        groups:
          type:
          - string
          - 'null'
          description: A column; rows that share its value share a fold.
        time:
          type:
          - string
          - 'null'
          description: A column; each fold is predicted from earlier rows.
        inner_folds:
          type:
          - integer
          - 'null'
          minimum: 2
          maximum: 2147483647
          description: Tune a grid by nested folds, this many inside.
      additionalProperties: false
    KnnTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/KnnParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/KnnGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    WarningJson:
      type: object
      properties:
        code:
          type: string
        message:
          type: string
      required:
      - code
      - message
      additionalProperties: true
    FeatureJson:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
          enum:
          - number
          - category
          - text
          - date
          - vector
        length:
          type: integer
          description: Of a vector.
      required:
      - name
      - type
      additionalProperties: true
    ClassFigures:
      type: object
      properties:
        class:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        support:
          type: integer
        precision:
          type:
          - number
          - 'null'
        recall:
          type:
          - number
          - 'null'
        f1:
          type:
          - number
          - 'null'
      required:
      - class
      - f1
      - precision
      - recall
      - support
      additionalProperties: true
    OperatingPoint:
      type: object
      properties:
        threshold:
          type: number
        precision:
          type: number
        recall:
          type: number
        share:
          type: number
      required:
      - precision
      - recall
      - share
      - threshold
      additionalProperties: true
    Scheme:
      type: object
      properties:
        kind:
          type: string
          enum:
          - shuffled
          - time
          - groups
          description: '`time`: each fold is predicted from earlier rows. `groups`: a group shares a fold.'
        column:
          type:
          - string
          - 'null'
          description: The clock or the entity. Null if shuffled, or if the groups are copies.
        inferred:
          type: boolean
          description: Whether the time or the groups were found in the table, and not given.
      required:
      - column
      - inferred
      - kind
      additionalProperties: true
    FoldChoice:
      type: object
      properties:
        time:
          type: string
        groups:
          type: string
        shuffle:
          type: boolean
      additionalProperties: true
    Doubt:
      type: object
      properties:
        kind:
          type: string
          enum:
          - time
          - groups
          - consecutive
          description: The other folds.
        column:
          type:
          - string
          - 'null'
        cv:
          description: The option that asks for them.
          $ref: '#/components/schemas/FoldChoice'
        metric:
          type: string
          enum:
          - log_loss
          - rmse
        score:
          type: number
          description: The quick model's, on folds like those that were used.
        score_with_cv:
          type: number
          description: The quick model's, on the other folds.
      required:
      - column
      - cv
      - kind
      - metric
      - score
      - score_with_cv
      additionalProperties: true
    FoldResult:
      type: object
      properties:
        size:
          type: integer
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
      required:
      - metrics
      - size
      additionalProperties: true
    CandidateScore:
      type: object
      properties:
        params:
          type: object
          additionalProperties:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
            - type: array
              items:
                type: number
            - type: object
              additionalProperties:
                type: number
            - type: 'null'
        score:
          type:
          - number
          - 'null'
      required:
      - params
      - score
      additionalProperties: true
    ValidationReport:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
        intervals:
          type: object
          description: 95%, by metric.
          additionalProperties:
            type:
            - array
            - 'null'
            items:
              type: number
        baseline:
          type: object
          description: The metrics of always giving the commonest class, or the mean.
          additionalProperties:
            type:
            - number
            - 'null'
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        confusion_matrix:
          type:
          - array
          - 'null'
          description: Rows true, columns predicted.
          items:
            type: array
            items:
              type: integer
        per_class:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ClassFigures'
        operating_points:
          type:
          - array
          - 'null'
          description: 'Two classes: what thresholds give. Absent before 0.3.0.'
          items:
            $ref: '#/components/schemas/OperatingPoint'
        metric:
          type: string
          description: What the candidates were ranked by.
        scheme:
          $ref: '#/components/schemas/Scheme'
        meaning:
          type: string
          description: One sentence on what the scores were validated on.
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        correction:
          type: string
          enum:
          - none
          - bootstrap
          - nested
          - other_folds
        folds:
          type: array
          items:
            $ref: '#/components/schemas/FoldResult'
        best_params:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
            - type: array
              items:
                type: number
            - type: object
              additionalProperties:
                type: number
            - type: 'null'
        candidates:
          type: array
          description: Raw scores; `metrics` is corrected for the choice.
          items:
            $ref: '#/components/schemas/CandidateScore'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        predictions:
          type: array
          description: Out-of-fold; null if never held out.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
            - type: 'null'
        probabilities:
          type: array
          items:
            type:
            - array
            - 'null'
            items:
              type: number
      required:
      - baseline
      - best_params
      - candidates
      - classes
      - confusion_matrix
      - correction
      - folds
      - intervals
      - metric
      - metrics
      - per_class
      - positive
      - warnings
      additionalProperties: true
    Member:
      type: object
      properties:
        classifier:
          type: string
        params:
          type: object
          additionalProperties: {}
        weight:
          type: number
          description: Its share of the published model.
      required:
      - classifier
      - params
      - weight
      additionalProperties: true
    Standing:
      type: object
      properties:
        classifier:
          type: string
        params:
          type: object
          additionalProperties:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
            - type: array
              items:
                type: number
            - type: object
              additionalProperties:
                type: number
            - type: 'null'
        score:
          type:
          - number
          - 'null'
        weight:
          type: number
        variant:
          type: string
          description: What tells it from another candidate of the same parameters.
      required:
      - classifier
      - params
      - score
      - weight
      additionalProperties: true
    NamedEncoder:
      type: object
      properties:
        name:
          type: string
        sha256:
          type: string
          description: Of its weights, which the store keeps.
      required:
      - name
      - sha256
      additionalProperties: true
    Origin:
      type: object
      properties:
        id:
          type: string
          description: Its ID on the other installation.
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
        trained_at:
          type: string
          description: Earlier than `created_at` if it had been imported there too.
        sha256:
          type: string
          description: Of the model's file, which is the same on both.
        release:
          type: string
          description: The release of classifyd that wrote the package.
      required:
      - created_at
      - created_by
      - id
      - release
      - sha256
      - trained_at
      additionalProperties: true
    Version:
      type: object
      properties:
        classifier:
          type: string
        description:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
        params:
          type: object
          description: As fitted; null where one does not apply.
          additionalProperties: {}
        target:
          type:
          - string
          - 'null'
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        threshold:
          type:
          - number
          - 'null'
        probabilities:
          type: boolean
        rows:
          type: integer
        dataset:
          type:
          - string
          - 'null'
        data_sha256:
          type: string
        converged:
          type: boolean
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        options:
          type: object
          description: The request's other options that shaped the fit.
          additionalProperties: {}
        recipe:
          type: object
          description: The request that trains it again, without the table. Absent before 0.3.0.
          additionalProperties: {}
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        features:
          type: array
          items:
            $ref: '#/components/schemas/FeatureJson'
        terms:
          type: object
          description: How many terms each text column gave.
          additionalProperties:
            type: integer
        validation:
          anyOf:
          - $ref: '#/components/schemas/ValidationReport'
          - type: 'null'
        members:
          type: array
          description: A blend's models, the heaviest first.
          items:
            $ref: '#/components/schemas/Member'
        leaderboard:
          type: array
          description: What `/v1/train` tried, the best first.
          items:
            $ref: '#/components/schemas/Standing'
        sentence_encoder:
          $ref: '#/components/schemas/NamedEncoder'
        origin:
          $ref: '#/components/schemas/Origin'
        id:
          type: string
        name:
          type: string
        version:
          type: integer
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that made it; null before 0.4.0.
        aliases:
          type: array
          items:
            type: string
      required:
      - aliases
      - classes
      - classifier
      - converged
      - created_at
      - created_by
      - data_sha256
      - dataset
      - description
      - features
      - id
      - name
      - options
      - params
      - positive
      - probabilities
      - rows
      - tags
      - target
      - task
      - threshold
      - validation
      - version
      - warnings
      additionalProperties: true
    Progress:
      type: object
      properties:
        done:
          type: integer
        total:
          type: integer
        seconds_left:
          type:
          - number
          - 'null'
      required:
      - done
      - seconds_left
      - total
      additionalProperties: true
    Job:
      type: object
      properties:
        id:
          type: string
        kind:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        request:
          type: object
          description: The options that it was started with.
          additionalProperties: {}
        progress:
          anyOf:
          - $ref: '#/components/schemas/Progress'
          - type: 'null'
        error:
          anyOf:
          - $ref: '#/components/schemas/ProblemDetails'
          - type: 'null'
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that started it; null before 0.4.0.
        started_at:
          type:
          - string
          - 'null'
        finished_at:
          type:
          - string
          - 'null'
        result:
          description: What the call would have answered; null until the job has succeeded.
      required:
      - created_at
      - created_by
      - error
      - finished_at
      - id
      - kind
      - progress
      - request
      - result
      - started_at
      - status
      additionalProperties: true
    ClassifierPredictRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        include:
          type: array
          description: Keys to add to the answer.
          items:
            type: string
            enum:
            - scores
            - distances
            - neighbors
            - explanations
        threshold:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 'Two classes: predict the positive one at or above this probability.'
        top:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Give each row's likeliest classes, this many, in place of all its probabilities.
        abstain_below:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Predict null where the best probability is lower than this.
        keep:
          type: array
          description: Columns to carry into the answer, such as an ID.
          items:
            type: string
        model:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
          description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
      required:
      - model
      additionalProperties: false
    LikelyClass:
      type: object
      properties:
        class:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        probability:
          type: number
      required:
      - class
      - probability
      additionalProperties: true
    Neighbor:
      type: object
      properties:
        row:
          type: integer
        label:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        distance:
          type: number
        weight:
          type: number
          description: Its share of the vote.
      required:
      - distance
      - label
      - row
      additionalProperties: true
    Term:
      type: object
      properties:
        column:
          type: string
        term:
          type: string
        contribution:
          type: number
        weight:
          type: number
          description: 'In place of `contribution`: in a hyperplane, or in a distance.'
      required:
      - column
      - term
      additionalProperties: true
    SupportVector:
      type: object
      properties:
        row:
          type: integer
        label:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        contribution:
          type: number
      required:
      - contribution
      - label
      - row
      additionalProperties: true
    PathStep:
      type: object
      properties:
        column:
          type: string
        rule:
          type: string
      required:
      - column
      - rule
      additionalProperties: true
    Explanation:
      type: object
      properties:
        class:
          description: Absent for regression.
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        score:
          type: number
          description: The `intercept` plus the `contributions`.
        intercept:
          type: number
        contributions:
          type: object
          description: By column.
          additionalProperties:
            type: number
        values:
          type: object
          description: The row's own cells.
          additionalProperties: {}
        terms:
          type: array
          description: The words that counted most.
          items:
            $ref: '#/components/schemas/Term'
        neighbors:
          type: array
          description: knn.
          items:
            $ref: '#/components/schemas/Neighbor'
        against:
          description: 'svm: the class that `class` is scored against.'
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        support_vectors:
          type: array
          description: 'svm: those that counted most.'
          items:
            $ref: '#/components/schemas/SupportVector'
        others:
          type: number
          description: 'svm: the part of all the other support vectors.'
        path:
          type: array
          description: 'tree: the conditions that lead to the row''s leaf.'
          items:
            $ref: '#/components/schemas/PathStep'
        leaf:
          type: integer
        rows:
          type: integer
          description: 'tree: the training rows in that leaf.'
        probabilities:
          type: array
          items:
            type: number
        value:
          type: number
      additionalProperties: true
    Prediction:
      type: object
      properties:
        model:
          type: string
          description: The version that answered.
        predictions:
          type: array
          description: null below `abstain_below`.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
            - type: 'null'
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        probabilities:
          type: array
          description: In the order of `classes`; absent if there are none.
          items:
            type: array
            items:
              type: number
        top:
          type: array
          description: 'With `top`: each row''s likeliest classes, best first.'
          items:
            type: array
            items:
              $ref: '#/components/schemas/LikelyClass'
        kept:
          type: array
          description: 'With `keep`: each row''s cells in those columns.'
          items:
            type: object
            additionalProperties: {}
        scores:
          type: array
          description: One number a row for two classes, else one for each class.
          items:
            anyOf:
            - type: number
            - type: array
              items:
                type: number
        distances:
          type: array
          description: Signed distances to the hyperplanes, shaped as `scores`.
          items:
            anyOf:
            - type: number
            - type: array
              items:
                type: number
        neighbors:
          type: array
          items:
            type: array
            items:
              $ref: '#/components/schemas/Neighbor'
        explanations:
          type: array
          description: Why each row got its answer, in its classifier's terms.
          items:
            $ref: '#/components/schemas/Explanation'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - classes
      - model
      - predictions
      - warnings
      additionalProperties: true
    KnnCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/KnnParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/KnnGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    LogisticParams:
      type: object
      properties:
        C:
          description: How much the loss counts against the size of the weights; larger fits the rows more closely.
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1000000000000000.0
          - type: 'null'
        penalty:
          description: '''l2'' keeps the weights small; ''none'' is plain maximum likelihood, with each category''s
            first level as its reference.'
          anyOf:
          - type: string
            enum:
            - l2
            - none
          - type: 'null'
        solver:
          description: '''auto'' is Newton''s method with L-BFGS; ''gradient-descent'' is slower, and needs scaled
            columns.'
          anyOf:
          - type: string
            enum:
            - auto
            - gradient-descent
          - type: 'null'
      additionalProperties: false
    LogisticGrid:
      type: object
      properties:
        C:
          type: array
          minItems: 1
          items:
            description: How much the loss counts against the size of the weights; larger fits the rows more closely.
            type: number
            exclusiveMinimum: 0
            maximum: 1000000000000000.0
        penalty:
          type: array
          minItems: 1
          items:
            description: '''l2'' keeps the weights small; ''none'' is plain maximum likelihood, with each category''s
              first level as its reference.'
            type: string
            enum:
            - l2
            - none
        solver:
          type: array
          minItems: 1
          items:
            description: '''auto'' is Newton''s method with L-BFGS; ''gradient-descent'' is slower, and needs scaled
              columns.'
            type: string
            enum:
            - auto
            - gradient-descent
      additionalProperties: false
    LogisticTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/LogisticParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LogisticGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    LogisticCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/LogisticParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LogisticGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    PerceptronParams:
      type: object
      properties:
        epochs:
          description: The most passes over the rows.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 100000
          - type: 'null'
        shuffle:
          description: Visits the rows in a new random order in each epoch.
          anyOf:
          - type: boolean
          - type: 'null'
        average:
          description: If mistakes remain, returns the mean of the weights after every row.
          anyOf:
          - type: boolean
          - type: 'null'
        seed:
          description: Seeds every random choice.
          anyOf:
          - type: integer
            minimum: 0
            maximum: 2147483647
          - type: 'null'
      additionalProperties: false
    PerceptronGrid:
      type: object
      properties:
        epochs:
          type: array
          minItems: 1
          items:
            description: The most passes over the rows.
            type: integer
            minimum: 1
            maximum: 100000
        shuffle:
          type: array
          minItems: 1
          items:
            description: Visits the rows in a new random order in each epoch.
            type: boolean
        average:
          type: array
          minItems: 1
          items:
            description: If mistakes remain, returns the mean of the weights after every row.
            type: boolean
        seed:
          type: array
          minItems: 1
          items:
            description: Seeds every random choice.
            type: integer
            minimum: 0
            maximum: 2147483647
      additionalProperties: false
    PerceptronTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/PerceptronParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/PerceptronGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    PerceptronCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/PerceptronParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/PerceptronGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    LinearSvmParams:
      type: object
      properties:
        C:
          description: The price of slack in |w|^2/2 + C * summed hinge. A text with |w|^2 + C' * slack has C =
            C'/2.
          anyOf:
          - type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
          - type: 'null'
        lambda:
          description: 'In place of C, for the form lambda |w|^2/2 + mean hinge: C = 1 / (lambda * training rows).'
          anyOf:
          - type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
          - type: 'null'
        margin:
          description: A hard margin allows no slack, and refuses classes that cannot be separated.
          anyOf:
          - type: string
            enum:
            - soft
            - hard
          - type: 'null'
        intercept:
          description: False fixes b at 0.
          anyOf:
          - type: boolean
          - type: 'null'
        solver:
          description: auto is exact and fastest. subgradient (full batch) and pegasos (row by row) are approximate.
          anyOf:
          - type: string
            enum:
            - auto
            - subgradient
            - pegasos
          - type: 'null'
        step:
          description: A constant step. By default the step starts long and decays, in cycles of growing length.
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
        epochs:
          description: Passes over the rows. By default, as many as bring the objective within 1% of the optimum.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 1000000
          - type: 'null'
        seed:
          description: Seeds every random choice.
          anyOf:
          - type: integer
            minimum: 0
            maximum: 2147483647
          - type: 'null'
      additionalProperties: false
    LinearSvmGrid:
      type: object
      properties:
        C:
          type: array
          minItems: 1
          items:
            description: The price of slack in |w|^2/2 + C * summed hinge. A text with |w|^2 + C' * slack has C
              = C'/2.
            type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
        lambda:
          type: array
          minItems: 1
          items:
            description: 'In place of C, for the form lambda |w|^2/2 + mean hinge: C = 1 / (lambda * training rows).'
            anyOf:
            - type: number
              minimum: 1.0e-12
              maximum: 1000000000000.0
            - type: 'null'
        margin:
          type: array
          minItems: 1
          items:
            description: A hard margin allows no slack, and refuses classes that cannot be separated.
            type: string
            enum:
            - soft
            - hard
        intercept:
          type: array
          minItems: 1
          items:
            description: False fixes b at 0.
            type: boolean
        solver:
          type: array
          minItems: 1
          items:
            description: auto is exact and fastest. subgradient (full batch) and pegasos (row by row) are approximate.
            type: string
            enum:
            - auto
            - subgradient
            - pegasos
        step:
          type: array
          minItems: 1
          items:
            description: A constant step. By default the step starts long and decays, in cycles of growing length.
            anyOf:
            - type: number
              exclusiveMinimum: 0
            - type: 'null'
        epochs:
          type: array
          minItems: 1
          items:
            description: Passes over the rows. By default, as many as bring the objective within 1% of the optimum.
            anyOf:
            - type: integer
              minimum: 1
              maximum: 1000000
            - type: 'null'
        seed:
          type: array
          minItems: 1
          items:
            description: Seeds every random choice.
            type: integer
            minimum: 0
            maximum: 2147483647
      additionalProperties: false
    LinearSvmTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/LinearSvmParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LinearSvmGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    LinearSvmCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/LinearSvmParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LinearSvmGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    SvmParams:
      type: object
      properties:
        C:
          description: The price of slack in |w|^2/2 + C * summed hinge. A text with |w|^2 + C' * slack has C =
            C'/2.
          anyOf:
          - type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
          - type: 'null'
        lambda:
          description: 'In place of C, for the form lambda |w|^2/2 + mean hinge: C = 1 / (lambda * training rows).'
          anyOf:
          - type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
          - type: 'null'
        margin:
          description: A hard margin allows no slack, and refuses classes that cannot be separated.
          anyOf:
          - type: string
            enum:
            - soft
            - hard
          - type: 'null'
        kernel:
          description: rbf is exp(-gamma |x - z|^2); polynomial is (gamma x.z + coef0)^degree; linear is x.z.
          anyOf:
          - type: string
            enum:
            - rbf
            - polynomial
            - linear
          - type: 'null'
        gamma:
          description: The kernel's scale. By default 1 / (features * variance of all encoded cells).
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
        sigma:
          description: The width of the rbf kernel, in place of gamma = 1 / (2 sigma^2).
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: 'null'
        degree:
          description: The polynomial's degree.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 20
          - type: 'null'
        coef0:
          description: The polynomial's constant term.
          anyOf:
          - type: number
          - type: 'null'
        tol:
          description: The fit may stop once no row violates the optimality conditions by more than this.
          anyOf:
          - type: number
            minimum: 1.0e-09
            maximum: 1
          - type: 'null'
      additionalProperties: false
    SvmGrid:
      type: object
      properties:
        C:
          type: array
          minItems: 1
          items:
            description: The price of slack in |w|^2/2 + C * summed hinge. A text with |w|^2 + C' * slack has C
              = C'/2.
            type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
        lambda:
          type: array
          minItems: 1
          items:
            description: 'In place of C, for the form lambda |w|^2/2 + mean hinge: C = 1 / (lambda * training rows).'
            anyOf:
            - type: number
              minimum: 1.0e-12
              maximum: 1000000000000.0
            - type: 'null'
        margin:
          type: array
          minItems: 1
          items:
            description: A hard margin allows no slack, and refuses classes that cannot be separated.
            type: string
            enum:
            - soft
            - hard
        kernel:
          type: array
          minItems: 1
          items:
            description: rbf is exp(-gamma |x - z|^2); polynomial is (gamma x.z + coef0)^degree; linear is x.z.
            type: string
            enum:
            - rbf
            - polynomial
            - linear
        gamma:
          type: array
          minItems: 1
          items:
            description: The kernel's scale. By default 1 / (features * variance of all encoded cells).
            anyOf:
            - type: number
              exclusiveMinimum: 0
            - type: 'null'
        sigma:
          type: array
          minItems: 1
          items:
            description: The width of the rbf kernel, in place of gamma = 1 / (2 sigma^2).
            anyOf:
            - type: number
              minimum: 1.0e-100
              maximum: 1.0e+100
            - type: 'null'
        degree:
          type: array
          minItems: 1
          items:
            description: The polynomial's degree.
            type: integer
            minimum: 1
            maximum: 20
        coef0:
          type: array
          minItems: 1
          items:
            description: The polynomial's constant term.
            type: number
        tol:
          type: array
          minItems: 1
          items:
            description: The fit may stop once no row violates the optimality conditions by more than this.
            type: number
            minimum: 1.0e-09
            maximum: 1
      additionalProperties: false
    SvmTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/SvmParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/SvmGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    SvmCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/SvmParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/SvmGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    TreeParams:
      type: object
      properties:
        criterion:
          description: 'The impurity that splits reduce: ''entropy'' (the default) or ''gini''; ''squared-error''
            for regression.'
          anyOf:
          - type: string
            enum:
            - entropy
            - gini
            - squared-error
          - type: 'null'
        max_depth:
          description: The most splits on the way to a leaf; unset for no limit.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        min_samples_split:
          description: A node with fewer rows is not split.
          anyOf:
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: 'null'
        min_samples_leaf:
          description: The fewest rows that a leaf may hold.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        max_leaves:
          description: The most leaves; the splits that gain most are made first. Unset for no limit.
          anyOf:
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: 'null'
        ccp_alpha:
          description: 'Cost-complexity pruning: the fall in mean impurity that each further leaf must bring.'
          anyOf:
          - type: number
            minimum: 0
          - type: 'null'
        seed:
          description: Seeds every random choice.
          anyOf:
          - type: integer
            minimum: 0
            maximum: 2147483647
          - type: 'null'
      additionalProperties: false
    TreeGrid:
      type: object
      properties:
        criterion:
          type: array
          minItems: 1
          items:
            description: 'The impurity that splits reduce: ''entropy'' (the default) or ''gini''; ''squared-error''
              for regression.'
            anyOf:
            - type: string
              enum:
              - entropy
              - gini
              - squared-error
            - type: 'null'
        max_depth:
          type: array
          minItems: 1
          items:
            description: The most splits on the way to a leaf; unset for no limit.
            anyOf:
            - type: integer
              minimum: 1
              maximum: 2147483647
            - type: 'null'
        min_samples_split:
          type: array
          minItems: 1
          items:
            description: A node with fewer rows is not split.
            type: integer
            minimum: 2
            maximum: 2147483647
        min_samples_leaf:
          type: array
          minItems: 1
          items:
            description: The fewest rows that a leaf may hold.
            type: integer
            minimum: 1
            maximum: 2147483647
        max_leaves:
          type: array
          minItems: 1
          items:
            description: The most leaves; the splits that gain most are made first. Unset for no limit.
            anyOf:
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: 'null'
        ccp_alpha:
          type: array
          minItems: 1
          items:
            description: 'Cost-complexity pruning: the fall in mean impurity that each further leaf must bring.'
            type: number
            minimum: 0
        seed:
          type: array
          minItems: 1
          items:
            description: Seeds every random choice.
            type: integer
            minimum: 0
            maximum: 2147483647
      additionalProperties: false
    TreeTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/TreeParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/TreeGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    TreeCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/TreeParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/TreeGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    LdaParams:
      type: object
      properties:
        priors:
          description: 'Each class''s probability before a row is seen: its share of the rows, the same for all,
            a list in the order of the classes, or a map from label to share. Shares are scaled to sum to 1.'
          anyOf:
          - type: array
            items:
              type: number
              exclusiveMinimum: 0
            minItems: 1
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0
            minProperties: 1
          - type: string
            enum:
            - proportional
            - uniform
          - type: 'null'
        shrinkage:
          description: How far the covariance moves toward its mean variance times the identity. 'auto' moves it
            toward its own diagonal, by the Ledoit-Wolf amount. It helps when rows are few for the columns.
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: string
            enum:
            - auto
          - type: 'null'
      additionalProperties: false
    LdaGrid:
      type: object
      properties:
        priors:
          type: array
          minItems: 1
          items:
            description: 'Each class''s probability before a row is seen: its share of the rows, the same for all,
              a list in the order of the classes, or a map from label to share. Shares are scaled to sum to 1.'
            anyOf:
            - type: array
              items:
                type: number
                exclusiveMinimum: 0
              minItems: 1
            - type: object
              additionalProperties:
                type: number
                exclusiveMinimum: 0
              minProperties: 1
            - type: string
              enum:
              - proportional
              - uniform
        shrinkage:
          type: array
          minItems: 1
          items:
            description: How far the covariance moves toward its mean variance times the identity. 'auto' moves
              it toward its own diagonal, by the Ledoit-Wolf amount. It helps when rows are few for the columns.
            anyOf:
            - type: number
              minimum: 0
              maximum: 1
            - type: string
              enum:
              - auto
      additionalProperties: false
    LdaTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/LdaParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LdaGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    LdaCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/LdaParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/LdaGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    RidgeParams:
      type: object
      properties:
        alpha:
          description: The penalty in summed squared error + alpha * |w|^2. Near 0 it gives ordinary least squares.
          anyOf:
          - type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
          - type: 'null'
      additionalProperties: false
    RidgeGrid:
      type: object
      properties:
        alpha:
          type: array
          minItems: 1
          items:
            description: The penalty in summed squared error + alpha * |w|^2. Near 0 it gives ordinary least squares.
            type: number
            minimum: 1.0e-12
            maximum: 1000000000000.0
      additionalProperties: false
    RidgeTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/RidgeParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/RidgeGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    RidgeCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/RidgeParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/RidgeGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    ForestParams:
      type: object
      properties:
        trees:
          description: How many trees are averaged.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2000
          - type: 'null'
        max_features:
          description: 'The share of the columns that each node tries, or ''sqrt'' of their count. Unset: ''sqrt''
            for classes, a third for regression.'
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1
          - type: string
            enum:
            - sqrt
          - type: 'null'
        min_samples_leaf:
          description: 'The fewest distinct rows in a leaf. Unset: 1 for each 20,000 rows, and 10 at most.'
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        max_depth:
          description: The most splits on the way to a leaf; unset for no limit.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        splits:
          description: Whether each column that a node tries offers its 'best' threshold, or a 'random' one.
          anyOf:
          - type: string
            enum:
            - best
            - random
          - type: 'null'
        bootstrap:
          description: Whether each tree's rows are drawn with replacement.
          anyOf:
          - type: boolean
          - type: 'null'
        seed:
          description: Seeds every random choice.
          anyOf:
          - type: integer
            minimum: 0
            maximum: 2147483647
          - type: 'null'
      additionalProperties: false
    ForestGrid:
      type: object
      properties:
        trees:
          type: array
          minItems: 1
          items:
            description: How many trees are averaged.
            type: integer
            minimum: 1
            maximum: 2000
        max_features:
          type: array
          minItems: 1
          items:
            description: 'The share of the columns that each node tries, or ''sqrt'' of their count. Unset: ''sqrt''
              for classes, a third for regression.'
            anyOf:
            - type: number
              exclusiveMinimum: 0
              maximum: 1
            - type: string
              enum:
              - sqrt
            - type: 'null'
        min_samples_leaf:
          type: array
          minItems: 1
          items:
            description: 'The fewest distinct rows in a leaf. Unset: 1 for each 20,000 rows, and 10 at most.'
            anyOf:
            - type: integer
              minimum: 1
              maximum: 2147483647
            - type: 'null'
        max_depth:
          type: array
          minItems: 1
          items:
            description: The most splits on the way to a leaf; unset for no limit.
            anyOf:
            - type: integer
              minimum: 1
              maximum: 2147483647
            - type: 'null'
        splits:
          type: array
          minItems: 1
          items:
            description: Whether each column that a node tries offers its 'best' threshold, or a 'random' one.
            type: string
            enum:
            - best
            - random
        bootstrap:
          type: array
          minItems: 1
          items:
            description: Whether each tree's rows are drawn with replacement.
            type: boolean
        seed:
          type: array
          minItems: 1
          items:
            description: Seeds every random choice.
            type: integer
            minimum: 0
            maximum: 2147483647
      additionalProperties: false
    ForestTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/ForestParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/ForestGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    ForestCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/ForestParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/ForestGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    BoostingParams:
      type: object
      properties:
        rounds:
          description: 'How many trees are added, for each class if there are over two. Unset: chosen by early stopping.'
          anyOf:
          - type: integer
            minimum: 1
            maximum: 10000
          - type: 'null'
        learning_rate:
          description: 'The share of each tree''s step that is taken. Unset: 0.05, rising to 0.25 on large tables.'
          anyOf:
          - type: number
            minimum: 0.001
            maximum: 1
          - type: 'null'
        max_leaves:
          description: The most leaves in a tree; the splits that gain most are made first.
          anyOf:
          - type: integer
            minimum: 2
            maximum: 256
          - type: 'null'
        min_samples_leaf:
          description: 'The fewest rows in a leaf, each counted by its share of the node''s Hessian. Unset: 5, or
            fewer below 50 rows.'
          anyOf:
          - type: integer
            minimum: 1
            maximum: 2147483647
          - type: 'null'
        l2:
          description: The penalty on the squares of leaf values.
          anyOf:
          - type: number
            minimum: 0
            maximum: 1000000000000.0
          - type: 'null'
        row_share:
          description: The share of the rows that each tree sees.
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1
          - type: 'null'
        column_share:
          description: The share of the columns that each node tries.
          anyOf:
          - type: number
            exclusiveMinimum: 0
            maximum: 1
          - type: 'null'
        splits:
          description: Whether each column that a node tries offers its 'best' threshold, or a 'random' one.
          anyOf:
          - type: string
            enum:
            - best
            - random
          - type: 'null'
        seed:
          description: Seeds every random choice.
          anyOf:
          - type: integer
            minimum: 0
            maximum: 2147483647
          - type: 'null'
      additionalProperties: false
    BoostingGrid:
      type: object
      properties:
        rounds:
          type: array
          minItems: 1
          items:
            description: 'How many trees are added, for each class if there are over two. Unset: chosen by early
              stopping.'
            anyOf:
            - type: integer
              minimum: 1
              maximum: 10000
            - type: 'null'
        learning_rate:
          type: array
          minItems: 1
          items:
            description: 'The share of each tree''s step that is taken. Unset: 0.05, rising to 0.25 on large tables.'
            anyOf:
            - type: number
              minimum: 0.001
              maximum: 1
            - type: 'null'
        max_leaves:
          type: array
          minItems: 1
          items:
            description: The most leaves in a tree; the splits that gain most are made first.
            type: integer
            minimum: 2
            maximum: 256
        min_samples_leaf:
          type: array
          minItems: 1
          items:
            description: 'The fewest rows in a leaf, each counted by its share of the node''s Hessian. Unset: 5,
              or fewer below 50 rows.'
            anyOf:
            - type: integer
              minimum: 1
              maximum: 2147483647
            - type: 'null'
        l2:
          type: array
          minItems: 1
          items:
            description: The penalty on the squares of leaf values.
            type: number
            minimum: 0
            maximum: 1000000000000.0
        row_share:
          type: array
          minItems: 1
          items:
            description: The share of the rows that each tree sees.
            type: number
            exclusiveMinimum: 0
            maximum: 1
        column_share:
          type: array
          minItems: 1
          items:
            description: The share of the columns that each node tries.
            type: number
            exclusiveMinimum: 0
            maximum: 1
        splits:
          type: array
          minItems: 1
          items:
            description: Whether each column that a node tries offers its 'best' threshold, or a 'random' one.
            type: string
            enum:
            - best
            - random
        seed:
          type: array
          minItems: 1
          items:
            description: Seeds every random choice.
            type: integer
            minimum: 0
            maximum: 2147483647
      additionalProperties: false
    BoostingTrainRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          $ref: '#/components/schemas/BoostingParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/BoostingGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
      additionalProperties: false
    BoostingCrossValidateRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        params:
          $ref: '#/components/schemas/BoostingParams'
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - $ref: '#/components/schemas/BoostingGrid'
          - type: string
            enum:
            - auto
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    TrainBestRequest:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        blend:
          type: boolean
          default: true
          description: Whether the model may be a blend of several.
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        classifiers:
          type: array
          minItems: 1
          description: 'Those to try. Default: all that suit the task; for `/v1/train`, logistic, boosting, forest
            and, on a small table, svm, or in regression ridge and boosting.'
          items:
            type: string
            enum:
            - knn
            - logistic
            - perceptron
            - linear-svm
            - svm
            - tree
            - lda
            - ridge
            - forest
            - boosting
        time_budget:
          type: number
          description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
          exclusiveMinimum: 0.0
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    CompareRequest:
      type: object
      properties:
        include:
          type: array
          description: '`predictions`: the out-of-fold ones, by row.'
          items:
            type: string
            enum:
            - predictions
        cv:
          description: The folds, or just their number.
          anyOf:
          - $ref: '#/components/schemas/Folds'
          - type: integer
            minimum: 2
            maximum: 2147483647
          - type: string
            enum:
            - loo
        classifiers:
          type: array
          minItems: 1
          description: 'Those to try. Default: all that suit the task; for `/v1/train`, logistic, boosting, forest
            and, on a small table, svm, or in regression ridge and boosting.'
          items:
            type: string
            enum:
            - knn
            - logistic
            - perceptron
            - linear-svm
            - svm
            - tree
            - lda
            - ridge
            - forest
            - boosting
        time_budget:
          type: number
          description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
          exclusiveMinimum: 0.0
        scale:
          type: string
          enum:
          - standard
          - minmax
          - none
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type: integer
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          $ref: '#/components/schemas/Text'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
        weight:
          type: string
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          $ref: '#/components/schemas/Costs'
        calibrate:
          type: boolean
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type: object
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type: array
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type: array
          description: Columns to leave out.
          items:
            type: string
        types:
          type: object
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type: array
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type: array
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
      additionalProperties: false
    Ranked:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
        intervals:
          type: object
          description: 95%, by metric.
          additionalProperties:
            type:
            - array
            - 'null'
            items:
              type: number
        baseline:
          type: object
          description: The metrics of always giving the commonest class, or the mean.
          additionalProperties:
            type:
            - number
            - 'null'
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        confusion_matrix:
          type:
          - array
          - 'null'
          description: Rows true, columns predicted.
          items:
            type: array
            items:
              type: integer
        per_class:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ClassFigures'
        operating_points:
          type:
          - array
          - 'null'
          description: 'Two classes: what thresholds give. Absent before 0.3.0.'
          items:
            $ref: '#/components/schemas/OperatingPoint'
        metric:
          type: string
          description: What the candidates were ranked by.
        scheme:
          $ref: '#/components/schemas/Scheme'
        meaning:
          type: string
          description: One sentence on what the scores were validated on.
        doubts:
          type: array
          items:
            $ref: '#/components/schemas/Doubt'
        correction:
          type: string
          enum:
          - none
          - bootstrap
          - nested
          - other_folds
        folds:
          type: array
          items:
            $ref: '#/components/schemas/FoldResult'
        best_params:
          type:
          - object
          - 'null'
          additionalProperties:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
            - type: array
              items:
                type: number
            - type: object
              additionalProperties:
                type: number
            - type: 'null'
        candidates:
          type: array
          description: Raw scores; `metrics` is corrected for the choice.
          items:
            $ref: '#/components/schemas/CandidateScore'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        predictions:
          type: array
          description: Out-of-fold; null if never held out.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
            - type: 'null'
        probabilities:
          type: array
          items:
            type:
            - array
            - 'null'
            items:
              type: number
        classifier:
          type: string
        tied_with_best:
          type: boolean
      required:
      - baseline
      - best_params
      - candidates
      - classes
      - classifier
      - confusion_matrix
      - correction
      - folds
      - intervals
      - metric
      - metrics
      - per_class
      - positive
      - tied_with_best
      - warnings
      additionalProperties: true
    Unranked:
      type: object
      properties:
        classifier:
          type: string
        reason:
          type: string
      required:
      - classifier
      - reason
      additionalProperties: true
    Comparison:
      type: object
      properties:
        metric:
          type: string
        ranking:
          type: array
          description: Best first.
          items:
            $ref: '#/components/schemas/Ranked'
        unranked:
          type: array
          description: Those that failed or ran out of time.
          items:
            $ref: '#/components/schemas/Unranked'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - metric
      - ranking
      - unranked
      - warnings
      additionalProperties: true
    KernelParams:
      type: object
      properties:
        kernel:
          description: rbf is exp(-gamma |x - z|^2); polynomial is (gamma x.z + coef0)^degree; linear is x.z.
          anyOf:
          - type: string
            enum:
            - rbf
            - polynomial
            - linear
          - type: 'null'
        gamma:
          description: The kernel's scale. By default 1 / (features * variance of all encoded cells).
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
        sigma:
          description: The width of the rbf kernel, in place of gamma = 1 / (2 sigma^2).
          anyOf:
          - type: number
            minimum: 1.0e-100
            maximum: 1.0e+100
          - type: 'null'
        degree:
          description: The polynomial's degree.
          anyOf:
          - type: integer
            minimum: 1
            maximum: 20
          - type: 'null'
        coef0:
          description: The polynomial's constant term.
          anyOf:
          - type: number
          - type: 'null'
      additionalProperties: false
    GramRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        params:
          description: The kernel, as for `svm`.
          $ref: '#/components/schemas/KernelParams'
        kernel:
          type: string
          enum:
          - rbf
          - polynomial
          - linear
          description: Short for `params.kernel`.
        matrix:
          description: 'In place of a table: a square matrix to check.'
          type: array
          minItems: 1
          items:
            type: array
            minItems: 1
            items:
              type: number
      additionalProperties: false
    Gram:
      type: object
      properties:
        matrix:
          type: array
          items:
            type: array
            items:
              type: number
        symmetric:
          type: boolean
        eigenvalues:
          type: array
          description: The largest first.
          items:
            type: number
        positive_semidefinite:
          type: boolean
      required:
      - eigenvalues
      - matrix
      - positive_semidefinite
      - symmetric
      additionalProperties: true
    ValidationSummary:
      type: object
      properties:
        metric:
          type: string
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        correction:
          type: string
        meaning:
          type: string
      required:
      - metric
      - metrics
      - positive
      additionalProperties: true
    VersionSummary:
      type: object
      properties:
        classifier:
          type: string
        description:
          type:
          - string
          - 'null'
        tags:
          type: object
          additionalProperties:
            type: string
        task:
          type: string
          enum:
          - classification
          - regression
        params:
          type: object
          description: As fitted; null where one does not apply.
          additionalProperties: {}
        target:
          type:
          - string
          - 'null'
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        threshold:
          type:
          - number
          - 'null'
        probabilities:
          type: boolean
        rows:
          type: integer
        dataset:
          type:
          - string
          - 'null'
        data_sha256:
          type: string
        converged:
          type: boolean
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        id:
          type: string
        name:
          type: string
        version:
          type: integer
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that made it; null before 0.4.0.
        validation:
          anyOf:
          - $ref: '#/components/schemas/ValidationSummary'
          - type: 'null'
        aliases:
          type: array
          items:
            type: string
        alias_versions:
          type: object
          description: The version that each alias of this name points at.
          additionalProperties:
            type: integer
      required:
      - alias_versions
      - aliases
      - classifier
      - converged
      - created_at
      - created_by
      - data_sha256
      - dataset
      - description
      - id
      - name
      - params
      - positive
      - probabilities
      - rows
      - tags
      - target
      - task
      - threshold
      - validation
      - version
      - warnings
      additionalProperties: true
    VersionSummaryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/VersionSummary'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    Notes:
      type: object
      properties:
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type: object
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
      additionalProperties: false
    PredictRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        include:
          type: array
          description: Keys to add to the answer.
          items:
            type: string
            enum:
            - scores
            - distances
            - neighbors
            - explanations
        threshold:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 'Two classes: predict the positive one at or above this probability.'
        top:
          type: integer
          minimum: 1
          maximum: 2147483647
          description: Give each row's likeliest classes, this many, in place of all its probabilities.
        abstain_below:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: Predict null where the best probability is lower than this.
        keep:
          type: array
          description: Columns to carry into the answer, such as an ID.
          items:
            type: string
      additionalProperties: false
    EvaluateRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        include:
          type: array
          description: '`importance`: each column''s, by permutation.'
          items:
            type: string
            enum:
            - importance
        threshold:
          type: number
          minimum: 0.0
          maximum: 1.0
          description: 'Two classes: predict the positive one at or above this probability.'
        costs:
          description: 'What each kind of mistake costs. Default: the model''s own.'
          $ref: '#/components/schemas/Costs'
        by:
          type: string
          description: A column; `segments` then gives the metrics for each of its levels.
      additionalProperties: false
    SegmentScores:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
        intervals:
          type: object
          description: 95%, by metric.
          additionalProperties:
            type:
            - array
            - 'null'
            items:
              type: number
        baseline:
          type: object
          description: The metrics of always giving the commonest class, or the mean.
          additionalProperties:
            type:
            - number
            - 'null'
        level:
          type:
          - string
          - 'null'
        rows:
          type: integer
      required:
      - baseline
      - intervals
      - level
      - metrics
      - rows
      additionalProperties: true
    Importance:
      type: object
      properties:
        column:
          type: string
        importance:
          type: number
        spread:
          type: number
      required:
      - column
      - importance
      - spread
      additionalProperties: true
    ModelEvaluation:
      type: object
      properties:
        metrics:
          type: object
          additionalProperties:
            type:
            - number
            - 'null'
        intervals:
          type: object
          description: 95%, by metric.
          additionalProperties:
            type:
            - array
            - 'null'
            items:
              type: number
        baseline:
          type: object
          description: The metrics of always giving the commonest class, or the mean.
          additionalProperties:
            type:
            - number
            - 'null'
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        positive:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        confusion_matrix:
          type:
          - array
          - 'null'
          description: Rows true, columns predicted.
          items:
            type: array
            items:
              type: integer
        per_class:
          type:
          - array
          - 'null'
          items:
            $ref: '#/components/schemas/ClassFigures'
        operating_points:
          type:
          - array
          - 'null'
          description: 'Two classes: what thresholds give. Absent before 0.3.0.'
          items:
            $ref: '#/components/schemas/OperatingPoint'
        rows:
          type: integer
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        segments:
          type: array
          description: 'With `by`: each level, the largest first.'
          items:
            $ref: '#/components/schemas/SegmentScores'
        importance:
          type: array
          description: The most important first.
          items:
            $ref: '#/components/schemas/Importance'
        model:
          type: string
      required:
      - baseline
      - classes
      - confusion_matrix
      - intervals
      - metrics
      - model
      - per_class
      - positive
      - rows
      - warnings
      additionalProperties: true
    AnyTable:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
      additionalProperties: false
    Coordinates:
      type: object
      properties:
        model:
          type: string
        columns:
          type: array
          items:
            type: string
        coordinates:
          type: array
          items:
            type: array
            items:
              type: number
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - columns
      - coordinates
      - model
      - warnings
      additionalProperties: true
    Hyperplane:
      type: object
      properties:
        class:
          description: Absent for regression.
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
        weights:
          type: object
          additionalProperties:
            type: number
        intercept:
          type: number
        unit_normal:
          type: object
          additionalProperties:
            type: number
        origin_distance:
          type:
          - number
          - 'null'
        weights_left_out:
          type: integer
        terms:
          type: array
          items:
            $ref: '#/components/schemas/Term'
        terms_against:
          type: array
          items:
            $ref: '#/components/schemas/Term'
        odds_ratios:
          type: object
          description: logistic.
          additionalProperties:
            type:
            - number
            - 'null'
        margin:
          type:
          - number
          - 'null'
          description: linear-svm, as are the fields that follow.
        objective:
          type:
          - number
          - 'null'
        duality_gap:
          type:
          - number
          - 'null'
        mean_slack:
          type:
          - number
          - 'null'
        row_counts:
          type: object
          additionalProperties:
            type: integer
        rows:
          type: object
          additionalProperties:
            type: array
            items:
              type: integer
        rows_cut:
          type: boolean
      required:
      - intercept
      - origin_distance
      - unit_normal
      - weights
      additionalProperties: true
    Inspection:
      type: object
      properties:
        model:
          type: string
        classifier:
          type: string
        hyperplanes:
          type: array
          description: Linear models.
          items:
            $ref: '#/components/schemas/Hyperplane'
      required:
      - classifier
      - model
      additionalProperties: true
    Plot:
      type: object
      properties:
        kind:
          type: string
          enum:
          - confusion-matrix
          - roc
          - precision-recall
          - calibration
          - tuning
          - weights
          - importance
          - loss
          - early-stopping
          - tree
          - axes
          - regions
        title:
          type: string
        svg:
          type: string
          description: The path of the image.
        png:
          type: string
        axes:
          type: array
          description: The axes that a query may choose.
          items:
            type: string
            enum:
            - x
            - y
        choices:
          type: array
          description: What those axes may show; the defaults come first.
          items:
            type: string
      required:
      - axes
      - choices
      - kind
      - png
      - svg
      - title
      additionalProperties: true
    PlotPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Plot'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    AliasSummary:
      type: object
      properties:
        name:
          type: string
        alias:
          type: string
        version:
          type: integer
        model:
          type: string
      required:
      - alias
      - model
      - name
      - version
      additionalProperties: true
    AliasSummaryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/AliasSummary'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    AliasRequest:
      type: object
      properties:
        comment:
          type: string
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: Why; kept in the alias's history.
        version:
          type: integer
          minimum: 1
          maximum: 999999999
          description: The version to point at.
        expect:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 999999999
          description: 'Answer 409 unless the alias points at this version now; null: unless it is new.'
        force:
          type: boolean
          description: Move it even to a version that cannot stand in for the current one.
      required:
      - version
      additionalProperties: false
    AliasMove:
      type: object
      properties:
        version:
          type:
          - integer
          - 'null'
          description: null where the alias was removed.
        action:
          type: string
          enum:
          - set
          - rollback
          - delete
        key:
          type: string
          description: The name of the key that moved it.
        at:
          type: string
        comment:
          type: string
      required:
      - action
      - at
      - key
      - version
      additionalProperties: true
    Alias:
      type: object
      properties:
        name:
          type: string
        alias:
          type: string
        version:
          type: integer
        model:
          type: string
        previous:
          type:
          - integer
          - 'null'
          description: The version that a rollback would go to, if any.
        history:
          type: array
          description: Which version was live when, newest first.
          items:
            $ref: '#/components/schemas/AliasMove'
      required:
      - alias
      - history
      - model
      - name
      - previous
      - version
      additionalProperties: true
    AliasMovePage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/AliasMove'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    RollbackRequest:
      type: object
      properties:
        comment:
          type: string
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: Why; kept in the alias's history.
        expect:
          type: integer
          minimum: 1
          maximum: 999999999
          description: The version it points at now.
      required:
      - expect
      additionalProperties: false
    LogRequest:
      type: object
      properties:
        id:
          type:
          - string
          - 'null'
          pattern: ^\s*[^\x00\s][^\x00]*$
          description: The column that identifies a row. It need not be a feature.
        keep_days:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 36500
          description: 'How long rows are kept. At first: 90.'
        on_failure:
          type:
          - string
          - 'null'
          enum:
          - refuse
          - answer
          - null
          description: 'If the log cannot be written: answer 503 (at first), or answer all the same and count the
            loss.'
        force:
          type: boolean
          description: Accept a `keep_days` that deletes logged rows.
      additionalProperties: false
    DamagedFile:
      type: object
      properties:
        file:
          type: string
          description: Its key in the storage.
        rows:
          type:
          - integer
          - 'null'
          description: How many rows it held; null for a part of a journal.
        since:
          type: string
        until:
          type: string
      required:
      - file
      - rows
      - since
      - until
      additionalProperties: true
    Log:
      type: object
      properties:
        name:
          type: string
        id:
          type:
          - string
          - 'null'
        keep_days:
          type: integer
        on_failure:
          type: string
          enum:
          - refuse
          - answer
        is_on:
          type: boolean
          description: False for the log of a deleted model.
        damaged:
          type: array
          description: The files that were set aside.
          items:
            $ref: '#/components/schemas/DamagedFile'
        earlier_logs:
          type: array
          description: The logs of deleted models of this name, which take a name's place.
          items:
            type: string
      required:
      - damaged
      - earlier_logs
      - id
      - is_on
      - keep_days
      - name
      - on_failure
      additionalProperties: true
    LoggedPrediction:
      type: object
      properties:
        time:
          type: string
        model:
          type: string
        alias:
          type:
          - string
          - 'null'
        request_id:
          type: string
        id:
          type:
          - string
          - 'null'
        id_column:
          type:
          - string
          - 'null'
          description: The log's `id` at that time.
        row:
          type: object
          description: The features, as the model read them.
          additionalProperties:
            anyOf:
            - type: number
            - type: string
            - type: array
              items:
                type: number
            - type: 'null'
        extras:
          type: object
          description: The columns that the recipe names for folds and weights.
          additionalProperties:
            type:
            - string
            - 'null'
        prediction:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        classes:
          type:
          - array
          - 'null'
          description: Sorted; null for regression.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
        probabilities:
          type:
          - array
          - 'null'
          items:
            type: number
        threshold:
          type:
          - number
          - 'null'
        outcome:
          anyOf:
          - type: string
          - type: integer
          - type: number
          - type: boolean
          - type: 'null'
        explanations:
          description: This row's; null if its version was deleted.
          anyOf:
          - $ref: '#/components/schemas/Explanation'
          - type: 'null'
      required:
      - alias
      - classes
      - extras
      - id
      - id_column
      - model
      - outcome
      - prediction
      - probabilities
      - request_id
      - row
      - threshold
      - time
      additionalProperties: true
    PredictionsPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/LoggedPrediction'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - items
      - next
      - warnings
      additionalProperties: true
    ErasureReport:
      type: object
      properties:
        datasets:
          type: array
          description: Stored tables that have it in the ID's column.
          items:
            type: string
        versions:
          type: array
          description: Versions of this name that took the ID's column as a feature.
          items:
            type: string
        jobs:
          type: array
          description: Unfinished jobs of this name, and uploads of datasets.
          items:
            type: string
        machines:
          type: array
          description: The hosts that are down, or cut off.
          items:
            type: string
        damaged:
          type: array
          description: The log's files that were set aside.
          items:
            type: string
        other_columns:
          type: array
          description: Earlier ID columns of the log in which the same ID occurs.
          items:
            type: string
        complete:
          type: boolean
          description: Whether the ID is gone from everywhere.
        predictions:
          type: integer
          description: How many were erased.
        outcomes:
          type: integer
        message:
          type: string
      required:
      - complete
      - damaged
      - datasets
      - jobs
      - machines
      - message
      - other_columns
      - outcomes
      - predictions
      - versions
      additionalProperties: true
    OutcomesRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: 'The column of outcomes. Default: the model''s target.'
        id_column:
          type: string
          description: The column of IDs, for rows logged before the log's `id` was changed.
        time:
          type:
          - string
          - 'null'
          description: 'The column that says when each was known; null for now. Default: `time`.'
        timezone:
          type: string
          description: 'The zone of times that give no offset, such as `Europe/Paris`. Default: UTC.'
      additionalProperties: false
    OutcomesReceipt:
      type: object
      properties:
        rows:
          type: integer
        matched:
          type: integer
          description: How many belong to a logged prediction.
        unmatched:
          type: integer
          description: The others, which are kept too. The warnings say why they did not match.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - matched
      - rows
      - unmatched
      - warnings
      additionalProperties: true
    Period:
      type: object
      properties:
        start:
          type: string
        end:
          type: string
        model:
          type: string
          description: The version that the period describes.
        models:
          type: object
          description: The rows that each version answered, that one or not.
          additionalProperties:
            type: integer
        rows:
          type: integer
        without_id:
          type: integer
          description: How many of the rows have no ID, and so can have no outcome.
        outcomes:
          type: integer
        drifted:
          type:
          - array
          - 'null'
          description: The columns that drifted; null if that cannot be checked.
          items:
            type: string
        expected:
          type:
          - object
          - 'null'
          description: What is expected of the rows in `metrics`, or else of all.
          additionalProperties:
            type:
            - number
            - 'null'
        expected_all:
          type:
          - object
          - 'null'
          description: What is expected of all the rows.
          additionalProperties:
            type:
            - number
            - 'null'
        metrics:
          type:
          - object
          - 'null'
          description: What the outcomes show.
          additionalProperties:
            type:
            - number
            - 'null'
        intervals:
          type:
          - object
          - 'null'
          description: The 95% interval of each of `metrics`.
          additionalProperties:
            type:
            - array
            - 'null'
            items:
              type: number
        falls_short:
          type:
          - boolean
          - 'null'
          description: Whether `metrics` are clearly worse than `expected`.
        warnings:
          type: array
          description: What cannot be checked, and why.
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - drifted
      - end
      - expected
      - expected_all
      - falls_short
      - intervals
      - metrics
      - model
      - models
      - outcomes
      - rows
      - start
      - warnings
      - without_id
      additionalProperties: true
    ModelHealth:
      type: object
      properties:
        name:
          type: string
        every:
          type: string
          enum:
          - hour
          - day
          - week
          - month
        periods:
          type: array
          description: Those in which the version answered, oldest first.
          items:
            $ref: '#/components/schemas/Period'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - every
      - name
      - periods
      - warnings
      additionalProperties: true
    DriftRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        groups:
          type: string
          description: A column that names each row's entity. The version's groups and the log's `id` count anyway.
      additionalProperties: false
    Change:
      type: object
      properties:
        name:
          type: string
        drifted:
          type: boolean
        size:
          type: number
          description: 'Cohen''s h: 0.2 is small, 0.5 medium and 0.8 large.'
        message:
          type: string
      required:
      - drifted
      - message
      - name
      - size
      additionalProperties: true
    DriftReport:
      type: object
      properties:
        model:
          type: string
        rows:
          type: integer
        drifted:
          type: boolean
        columns:
          type: array
          description: The worst first.
          items:
            $ref: '#/components/schemas/Change'
        predictions:
          $ref: '#/components/schemas/Change'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - columns
      - drifted
      - model
      - predictions
      - rows
      - warnings
      additionalProperties: true
    RetrainRequest:
      type: object
      properties:
        blend:
          type:
          - boolean
          - 'null'
          default: true
          description: Whether the model may be a blend of several.
        classifiers:
          type:
          - array
          - 'null'
          minItems: 1
          description: 'Those to try. Default: all that suit the task; for `/v1/train`, logistic, boosting, forest
            and, on a small table, svm, or in regression ridge and boosting.'
          items:
            type: string
            enum:
            - knn
            - logistic
            - perceptron
            - linear-svm
            - svm
            - tree
            - lda
            - ridge
            - forest
            - boosting
        time_budget:
          type:
          - number
          - 'null'
          description: 'Seconds to share among them. Default: 45; for `/v1/train`, more on a large table.'
          exclusiveMinimum: 0.0
        description:
          type:
          - string
          - 'null'
          maxLength: 2000
          pattern: ^[^\x00]*$
          description: What the version is, or why it was made.
        tags:
          type:
          - object
          - 'null'
          description: Names and texts, to your own ends.
          additionalProperties:
            type: string
            maxLength: 500
          maxProperties: 50
          propertyNames:
            minLength: 1
            maxLength: 100
        name:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'The model''s name. Default: the classifier''s, or `best` for `/v1/train`.'
        params:
          type:
          - object
          - 'null'
          description: The classifier's parameters.
          additionalProperties: {}
        grid:
          description: Values to try, for each parameter.
          anyOf:
          - type: object
            additionalProperties: {}
          - type: string
            enum:
            - auto
          - type: 'null'
        scale:
          type:
          - string
          - 'null'
          enum:
          - standard
          - minmax
          - none
          - null
          description: 'For numbers. Default: `standard`; `none` for tree and lda.'
        polynomial:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 10
          description: Add products of columns up to this degree.
        pca:
          type:
          - integer
          - 'null'
          minimum: 1
          maximum: 2147483647
          description: Project onto this many principal components.
        text:
          description: Which terms text columns are split into.
          anyOf:
          - $ref: '#/components/schemas/Text'
          - type: 'null'
        class_weight:
          description: A weight for each class.
          anyOf:
          - type: object
            additionalProperties:
              type: number
              exclusiveMinimum: 0.0
          - type: string
            enum:
            - balanced
          - type: 'null'
        weight:
          type:
          - string
          - 'null'
          description: A column of row weights.
        costs:
          description: 'In place of `threshold`: what each kind of mistake costs.'
          anyOf:
          - $ref: '#/components/schemas/Costs'
          - type: 'null'
        calibrate:
          type:
          - boolean
          - 'null'
          description: Fit probabilities on out-of-fold scores.
        monotone:
          type:
          - object
          - 'null'
          description: 'By column: as that number grows, the positive class''s probability or the predicted value
            never falls (`up`) or never rises (`down`). Only boosting obeys it.'
          additionalProperties:
            type: string
            enum:
            - up
            - down
        metric:
          type:
          - string
          - 'null'
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          - null
          description: 'What to tune and rank on. Default: `cost` with `costs`; `rmse` for regression; `log_loss`
            for `/v1/train`; `average_precision` if one of two classes has under 20% of the rows; else `accuracy`.'
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        features:
          type:
          - array
          - 'null'
          description: 'The columns to use. Default: all but the target and identifiers.'
          items:
            type: string
        exclude:
          type:
          - array
          - 'null'
          description: Columns to leave out.
          items:
            type: string
        types:
          type:
          - object
          - 'null'
          description: Column types, where not inferred.
          additionalProperties:
            type: string
            enum:
            - number
            - category
            - text
            - date
            - vector
        both_ways:
          type:
          - array
          - 'null'
          description: 'Categories and texts to use both whole and by their words. Default: those that gain by it,
            unless `types` names them. With [], no category''s words keep a model from being exported to ONNX.'
          items:
            type: string
        missing:
          type:
          - array
          - 'null'
          description: Cell texts that mean missing.
          items:
            type: string
        task:
          type:
          - string
          - 'null'
          enum:
          - classification
          - regression
          - null
          description: 'Regression: boosting, forest, ridge, tree and knn.'
        positive:
          description: 'Two classes: the positive one. Default: 1, true or yes; else one with under 40% of the rows;
            else the last.'
          anyOf:
          - type: string
          - type: number
          - type: boolean
          - type: 'null'
        threshold:
          description: 'Two classes: predict the positive one at or above this probability. Or the goal to find
            it from: a least `recall` or `precision`, or a greatest `share` of rows, as in {"recall": 0.8}.'
          anyOf:
          - type: number
            minimum: 0
            maximum: 1
          - type: object
            properties:
              recall:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              precision:
                type: number
                exclusiveMinimum: 0
                maximum: 1
              share:
                type: number
                exclusiveMinimum: 0
                maximum: 1
            additionalProperties: false
            minProperties: 1
            maxProperties: 1
          - type: 'null'
        cv:
          description: The folds or their number; false for none.
          anyOf:
          - anyOf:
            - $ref: '#/components/schemas/Folds'
            - type: integer
              minimum: 2
              maximum: 2147483647
            - type: string
              enum:
              - loo
          - type: boolean
            enum:
            - false
          - type: 'null'
        classifier:
          type: string
          enum:
          - knn
          - logistic
          - perceptron
          - linear-svm
          - svm
          - tree
          - lda
          - ridge
          - forest
          - boosting
          description: 'Default: the version''s.'
      additionalProperties: false
    ChallengeRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        dataset:
          type: string
          pattern: ^[0-9a-f]{32}$
          description: A stored table's `id`.
        target:
          type: string
          description: The column to predict.
        labels:
          description: 'In place of `target`: its values, one for each row.'
          type: array
          items:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
        champion:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}(:[1-9][0-9]{0,8}|@[a-z0-9][a-z0-9_-]{0,62})?$
          description: A version's ID (`churn:3`), an alias (`churn@production`) or a name (its newest version).
        metric:
          type: string
          enum:
          - accuracy
          - balanced_accuracy
          - precision
          - recall
          - f1
          - mcc
          - roc_auc
          - average_precision
          - log_loss
          - brier
          - cost
          - rmse
          - mae
          - r2
          description: 'What to compare. Default: what the champion was trained for.'
        groups:
          type: string
          description: A column that names each row's entity. The version's groups and the log's `id` count anyway.
        by:
          type: string
          description: A column; the two are also compared within each of its levels.
        promote:
          type: boolean
          description: Move the champion's alias if the verdict is `better`. Needs an admin key.
        force:
          type: boolean
          description: Promote even a version that cannot stand in for the champion.
      required:
      - champion
      additionalProperties: false
    SegmentVerdict:
      type: object
      properties:
        metric:
          type: string
        verdict:
          type: string
          enum:
          - better
          - worse
          - undecided
        difference:
          type:
          - number
          - 'null'
          description: The challenger's score less the champion's.
        interval:
          type:
          - array
          - 'null'
          description: The 95% interval of the difference.
          items:
            type: number
        challenger_score:
          type:
          - number
          - 'null'
        champion_score:
          type:
          - number
          - 'null'
        rows:
          type: integer
        level:
          type:
          - string
          - 'null'
      required:
      - challenger_score
      - champion_score
      - difference
      - interval
      - level
      - metric
      - rows
      - verdict
      additionalProperties: true
    Challenge:
      type: object
      properties:
        metric:
          type: string
        verdict:
          type: string
          enum:
          - better
          - worse
          - undecided
        difference:
          type:
          - number
          - 'null'
          description: The challenger's score less the champion's.
        interval:
          type:
          - array
          - 'null'
          description: The 95% interval of the difference.
          items:
            type: number
        challenger_score:
          type:
          - number
          - 'null'
        champion_score:
          type:
          - number
          - 'null'
        rows:
          type: integer
        model:
          type: string
        champion:
          type: string
        left_out:
          type: integer
          description: Rows that either version was trained on.
        segments:
          type: array
          items:
            $ref: '#/components/schemas/SegmentVerdict'
        promoted:
          type: boolean
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - challenger_score
      - champion
      - champion_score
      - difference
      - interval
      - left_out
      - metric
      - model
      - promoted
      - rows
      - verdict
      - warnings
      additionalProperties: true
    RefreshRequest:
      type: object
      properties:
        alias:
          type: string
          default: production
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: Names the version in use, whose recipe is followed.
        dataset:
          type:
          - string
          - 'null'
          description: 'The older rows; null for none. Default: the version''s stored table, if any.'
        min_outcomes:
          type: integer
          default: 100
          minimum: 1
          description: With fewer new outcomes, nothing is trained.
        promote:
          type: boolean
          default: false
          description: Move the alias if the new version is better. Needs an admin key.
      additionalProperties: false
    Refresh:
      type: object
      properties:
        model:
          type:
          - string
          - 'null'
          description: The ID of the version that was stored, if one was.
        champion:
          type: string
          description: The version that was in use.
        new_outcomes:
          type: integer
        dataset:
          type:
          - string
          - 'null'
          description: All the rows that the new version learned from.
        challenge:
          description: By a trial model, on the newest rows; null if they cannot judge.
          anyOf:
          - $ref: '#/components/schemas/Challenge'
          - type: 'null'
        promoted:
          type: boolean
        reason:
          type: string
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
      required:
      - challenge
      - champion
      - dataset
      - model
      - new_outcomes
      - promoted
      - reason
      - warnings
      additionalProperties: true
    ScheduleRequest:
      type: object
      properties:
        alias:
          type: string
          default: production
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: Names the version in use, whose recipe is followed.
        dataset:
          type:
          - string
          - 'null'
          description: 'The older rows; null for none. Default: the version''s stored table, if any.'
        min_outcomes:
          type: integer
          default: 100
          minimum: 1
          description: With fewer new outcomes, nothing is trained.
        promote:
          type: boolean
          default: false
          description: Move the alias if the new version is better. Needs an admin key.
        cron:
          type: string
          minLength: 1
          maxLength: 200
          description: 'When to run, in UTC: `0 3 1 * *` is 03:00 on each month''s first day.'
      required:
      - cron
      additionalProperties: false
    Schedule:
      type: object
      properties:
        alias:
          type: string
        dataset:
          type:
          - string
          - 'null'
        min_outcomes:
          type: integer
        promote:
          type: boolean
        name:
          type: string
        cron:
          type: string
        created_by:
          type: string
          description: The name of the key that it acts as.
        next_run_at:
          type:
          - string
          - 'null'
          description: Null if it has stopped.
        stopped:
          type:
          - string
          - 'null'
          description: Why it has stopped, if it has.
        last_job:
          type:
          - string
          - 'null'
          description: The ID of its latest job.
      required:
      - alias
      - created_by
      - cron
      - last_job
      - min_outcomes
      - name
      - next_run_at
      - promote
      - stopped
      additionalProperties: true
    DatasetRequest:
      type: object
      properties:
        rows:
          description: 'The table: an object for each row, or a list of cells. null is missing.'
          type:
          - array
          - object
          items:
            anyOf:
            - type: object
              additionalProperties:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
            - type: array
              items:
                anyOf:
                - type: string
                - type: number
                - type: boolean
                - type: 'null'
                - type: array
                  items:
                    type:
                    - number
                    - 'null'
          additionalProperties:
            anyOf:
            - type: string
            - type: number
            - type: boolean
            - type: 'null'
            - type: array
              items:
                type:
                - number
                - 'null'
        columns:
          type: array
          description: Names for the cells of rows sent as lists, or for a file with no header.
          items:
            type: string
        header:
          type: boolean
          description: Whether a file's first row names its columns.
        delimiter:
          type: string
          minLength: 1
          description: A file's separator.
        decimal:
          type: string
          enum:
          - .
          - ','
          description: A file's decimal mark.
        quote:
          type: string
          enum:
          - '"'
          - ''''
          - none
          description: What encloses a file's quoted cells; `none` if nothing does.
        encoding:
          type: string
          description: A file's text encoding, such as `cp1250`. Detected if absent.
        sheet:
          type: string
          description: The sheet to read from a workbook.
        date_order:
          type: string
          enum:
          - dmy
          - mdy
          description: How to read a date such as 03/04/2026.
        since:
          type: string
          description: Only predictions from this time on, such as `2026-03-01`. UTC by default.
        until:
          type: string
          description: Only predictions before this time.
        name:
          type: string
          minLength: 1
          maxLength: 200
          description: What to call it in lists, such as its file's name.
        rename:
          type: boolean
          default: true
          description: Whether a table that is stored already takes the new `name`.
        log:
          type: string
          pattern: ^[a-z0-9][a-z0-9_-]{0,62}$
          description: 'In place of a table: this model''s logged rows with outcomes.'
      additionalProperties: false
    LevelCount:
      type: object
      properties:
        level:
          type: string
        count:
          type: integer
      required:
      - count
      - level
      additionalProperties: true
    ColumnProfile:
      type: object
      properties:
        missing:
          type: integer
        distinct:
          type: integer
        min:
          anyOf:
          - type: number
          - type: string
          - type: 'null'
        max:
          anyOf:
          - type: number
          - type: string
          - type: 'null'
        top_levels:
          type: array
          items:
            $ref: '#/components/schemas/LevelCount'
        length:
          type: integer
          description: Of a vector.
        name:
          type: string
        type:
          type: string
          enum:
          - number
          - category
          - text
          - date
          - vector
        identifier:
          type: boolean
      required:
      - distinct
      - identifier
      - max
      - min
      - missing
      - name
      - top_levels
      - type
      additionalProperties: true
    Layout:
      type: object
      properties:
        header:
          type: boolean
        title_rows:
          type: integer
        units_row:
          type: boolean
        row_names:
          type: boolean
        format:
          type: string
          enum:
          - csv
          - xlsx
          - json
          - jsonl
          - parquet
          - arrow
        delimiter:
          type:
          - string
          - 'null'
        encoding:
          type:
          - string
          - 'null'
        blank_rows:
          type: integer
        sheet:
          type: string
        other_sheets:
          type: array
          items:
            type: string
      required:
      - format
      - header
      additionalProperties: true
    DatasetScheme:
      type: object
      properties:
        kind:
          type: string
          enum:
          - time
          - groups
        column:
          type: string
        inferred:
          type: boolean
      required:
      - column
      - inferred
      - kind
      additionalProperties: true
    Dataset:
      type: object
      properties:
        rows:
          type: integer
        columns:
          type: array
          items:
            $ref: '#/components/schemas/ColumnProfile'
        layout:
          $ref: '#/components/schemas/Layout'
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/WarningJson'
        name:
          type:
          - string
          - 'null'
        sha256:
          type: string
          description: What a model trained on it has as `data_sha256`.
        scheme:
          description: The clock or entity that folds would follow. Absent before 0.4.0.
          anyOf:
          - $ref: '#/components/schemas/DatasetScheme'
          - type: 'null'
        id:
          type: string
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that stored it; null before 0.4.0.
      required:
      - columns
      - created_at
      - created_by
      - id
      - layout
      - name
      - rows
      - sha256
      - warnings
      additionalProperties: true
    DatasetSummary:
      type: object
      properties:
        name:
          type:
          - string
          - 'null'
        sha256:
          type: string
          description: What a model trained on it has as `data_sha256`.
        id:
          type: string
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that stored it; null before 0.4.0.
        rows:
          type: integer
        column_count:
          type: integer
      required:
      - column_count
      - created_at
      - created_by
      - id
      - name
      - rows
      - sha256
      additionalProperties: true
    DatasetSummaryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/DatasetSummary'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    JobSummary:
      type: object
      properties:
        id:
          type: string
        kind:
          type: string
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
        request:
          type: object
          description: The options that it was started with.
          additionalProperties: {}
        progress:
          anyOf:
          - $ref: '#/components/schemas/Progress'
          - type: 'null'
        error:
          anyOf:
          - $ref: '#/components/schemas/ProblemDetails'
          - type: 'null'
        created_at:
          type: string
        created_by:
          type:
          - string
          - 'null'
          description: The name of the key that started it; null before 0.4.0.
        started_at:
          type:
          - string
          - 'null'
        finished_at:
          type:
          - string
          - 'null'
      required:
      - created_at
      - created_by
      - error
      - finished_at
      - id
      - kind
      - progress
      - request
      - started_at
      - status
      additionalProperties: true
    JobSummaryPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/JobSummary'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    Event:
      type: object
      properties:
        id:
          type: string
          description: Sorts by time.
        time:
          type: string
        actor:
          type: string
          description: The name of the key that made the change.
        action:
          type: string
          enum:
          - version.created
          - version.imported
          - version.updated
          - version.deleted
          - alias.set
          - alias.rolled_back
          - alias.deleted
          - dataset.created
          - dataset.renamed
          - dataset.deleted
          - job.cancelled
          - key.created
          - key.revoked
          - log.changed
          - log.stopped
          - log.erased
          - log.damaged
          - outcomes.added
          - refresh.finished
          - refresh.failed
          - schedule.set
          - schedule.deleted
          - drift.started
          - drift.ended
        model:
          type:
          - string
          - 'null'
          description: The model's name; null if the change is not to a model.
        details:
          type: object
          description: The facts of the change, by its action.
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
            - type: array
              items:
                type: string
            - type: object
              additionalProperties:
                type: string
            - type: 'null'
      required:
      - action
      - actor
      - details
      - id
      - model
      - time
      additionalProperties: true
    EventPage:
      type: object
      properties:
        items:
          type: array
          items:
            $ref: '#/components/schemas/Event'
        next:
          type:
          - string
          - 'null'
          description: Send as `after` for the next page.
      required:
      - items
      - next
      additionalProperties: true
    ServerMetadata:
      type: object
      properties:
        name:
          type: string
        version:
          type: string
        extensions:
          type: array
          items:
            type: string
      required:
      - extensions
      - name
      - version
      additionalProperties: true
    Liveness:
      type: object
      properties:
        live:
          type: boolean
      required:
      - live
      additionalProperties: true
    Readiness:
      type: object
      properties:
        ready:
          type: boolean
      required:
      - ready
      additionalProperties: true
    TensorMetadata:
      type: object
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
        parameters:
          type: object
          description: For `predict_proba`, `classes` names its columns, as JSON text.
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
      required:
      - datatype
      - name
      - shape
      additionalProperties: true
    ModelMetadata:
      type: object
      properties:
        name:
          type: string
        versions:
          type: array
          description: The version described.
          items:
            type: string
        platform:
          type: string
        inputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/TensorMetadata'
      required:
      - inputs
      - name
      - outputs
      - platform
      - versions
      additionalProperties: true
    ModelReadiness:
      type: object
      properties:
        ready:
          type: boolean
        name:
          type: string
      required:
      - name
      - ready
      additionalProperties: true
    OutputTensor:
      type: object
      properties:
        name:
          type: string
        datatype:
          type: string
        shape:
          type: array
          items:
            type: integer
        parameters:
          type: object
          description: For `predict_proba`, `classes` names its columns, as JSON text.
          additionalProperties:
            anyOf:
            - type: string
            - type: integer
        data:
          type: array
          description: Row after row; absent if the output is binary.
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
      required:
      - datatype
      - name
      - shape
      additionalProperties: true
    InferenceAnswer:
      type: object
      properties:
        model_name:
          type: string
        model_version:
          type: string
        outputs:
          type: array
          items:
            $ref: '#/components/schemas/OutputTensor'
        id:
          type: string
        parameters:
          type: object
          description: '`warnings`, if there are any.'
          additionalProperties:
            type: string
      required:
      - model_name
      - model_version
      - outputs
      additionalProperties: true
    InvocationAnswer:
      type: object
      properties:
        predictions:
          type: array
          items:
            anyOf:
            - type: string
            - type: integer
            - type: number
            - type: boolean
      required:
      - predictions
      additionalProperties: true
    Health:
      type: object
      properties:
        status:
          type: string
      required:
      - status
      additionalProperties: true
  responses:
    Problem:
      description: A refusal.
      content:
        application/problem+json:
          schema:
            $ref: '#/components/schemas/ProblemDetails'
    V2Error:
      description: A refusal.
      content:
        application/json:
          schema:
            $ref: '#/components/schemas/InferenceError'
  securitySchemes:
    key:
      type: http
      scheme: bearer
