apiVersion: batch/v1
kind: Job
metadata:
  name: tao-init
spec:
  ttlSecondsAfterFinished: 600
  template:
    spec:
      restartPolicy: OnFailure
      enableServiceLinks: false
      automountServiceAccountToken: false
      securityContext: {runAsNonRoot: true}
      containers:
        - name: tao
          image: tao
          args: [init, --schema=/etc/tao/schema.yaml]
          env:
            - {name: TAO_MYSQL, valueFrom: {secretKeyRef: {name: tao-mysql, key: urls}}}
          volumeMounts:
            - {name: schema, mountPath: /etc/tao, readOnly: true}
      volumes:
        - {name: schema, configMap: {name: tao-schema}}
